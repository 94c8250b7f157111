// Asks the codec about one option at a time.
#include "io/encodings.hpp"

#include <algorithm>

#include "report.hpp"

namespace pf::cli {
namespace {

/// Empty if the codec takes these.
std::string objection(const io::Codec* codec, int quality, std::string_view compression) try {
  if (quality == 0 && compression.empty()) return "";
  if (codec == nullptr) fail(Error::Kind::file, "Y4M and raw frames are not compressed");
  io::encoding_for(*codec, quality, compression);
  return "";
} catch (const Error& error) {
  return fmt::format("{} does not apply: {}", quality != 0 ? "--quality" : "--compression", error.what());
}

}  // namespace

io::Encoding heeded(const io::Codec& codec, const RunArgs& args) {
  return io::encoding_for(codec, objection(&codec, args.quality, "").empty() ? args.quality : 0,
                          objection(&codec, 0, args.compression).empty() ? args.compression : "");
}

std::vector<std::string> unheeded(const io::Codec& codec, const RunArgs& args) {
  return {objection(&codec, args.quality, ""), objection(&codec, 0, args.compression)};
}

void check_heeded(const std::set<const io::Codec*>& codecs, const RunArgs& args) {
  const auto check = [&](int quality, std::string_view compression) {
    const auto heeds = [&](const io::Codec* codec) { return objection(codec, quality, compression).empty(); };
    if (std::ranges::none_of(codecs, heeds)) refuse("{}", objection(*codecs.begin(), quality, compression));
  };
  check(args.quality, "");
  check(0, args.compression);
}

}  // namespace pf::cli
