// Asks the codec about one option at a time.
#include "io/encodings.hpp"

#include <algorithm>

#include "io/transfer.hpp"

namespace pf::io {
namespace {

/// Empty if the codec takes these.
std::string objection(const Codec* codec, int quality, std::string_view compression) try {
  if (quality == 0 && compression.empty()) return "";
  if (codec == nullptr) fail(Error::Kind::file, "Y4M and raw frames are not compressed");
  encoding_for(*codec, quality, compression);
  return "";
} catch (const Error& error) {
  return fmt::format("{} does not apply: {}", quality != 0 ? "--quality" : "--compression", error.what());
}

}  // namespace

Encoding heeded(const Codec& codec, const OutputOptions& options) {
  return encoding_for(codec, objection(&codec, options.quality, "").empty() ? options.quality : 0,
                      objection(&codec, 0, options.compression).empty() ? options.compression : "");
}

std::vector<std::string> unheeded(const Codec& codec, const OutputOptions& options) {
  return {objection(&codec, options.quality, ""), objection(&codec, 0, options.compression)};
}

void check_heeded(const std::set<const Codec*>& codecs, const OutputOptions& options) {
  const auto check = [&](int quality, std::string_view compression) {
    const auto heeds = [&](const Codec* codec) { return objection(codec, quality, compression).empty(); };
    if (std::ranges::none_of(codecs, heeds)) refuse("{}", objection(*codecs.begin(), quality, compression));
  };
  check(options.quality, "");
  check(0, options.compression);
}

}  // namespace pf::io
