// Reads --size, --format, --out-format and the options that amend them.
#include "io/frame_formats.hpp"

#include <algorithm>
#include <charconv>

#include "base/formats.hpp"
#include "base/views.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

/// Does `work`, whose errors are the option's fault.
auto blaming(std::string_view option, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    refuse("{}: {}", option, error.what());
  }
}

Format with_tags(Format format, const TagArgs& tags, std::string_view prefix) {
  if (tags.given() && !format.is_yuv()) {
    refuse("{0}matrix and {0}range describe YUV frames, and these are {1}; see {0}format", prefix,
           format.name());
  }
  if (tags.matrix == "bt601") format.matrix = YuvMatrix::bt601;
  if (tags.matrix == "bt709") format.matrix = YuvMatrix::bt709;
  if (tags.matrix == "bt2020") format.matrix = YuvMatrix::bt2020;
  if (!tags.range.empty()) format.range = tags.range == "full" ? YuvRange::full : YuvRange::limited;
  return format;
}

}  // namespace

int whole_number(std::string_view digits) {
  int number = -1;
  return std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end() ? number : -1;
}

Shape parse_size(const std::string& size, std::string_view option, std::string_view example) {
  const std::size_t x = std::min(size.find_first_of("xX"), size.size());
  const Shape shape{whole_number(size.substr(0, x)), x < size.size() ? whole_number(size.substr(x + 1)) : 0};
  if (shape.width < 1 || shape.height < 1)
    refuse("{} takes WxH, such as {}, not '{}'", option, example, size);
  return shape;
}

Format with_meaning(Format format, const JobArgs& args) {
  if (args.alpha == "straight") format.alpha = Alpha::straight;
  if (args.alpha == "premultiplied") format.alpha = Alpha::premultiplied;
  if (args.alpha == "none") format.alpha = Alpha::none;
  if (args.bits != 0) {
    if (format.type != SampleType::u16)
      refuse("--bits goes with 16-bit samples, and these are {}", format.name());
    format.bits = args.bits == 16 ? 0 : args.bits;
  }
  if (!args.chroma.empty()) {
    if (!format.is_yuv())
      refuse("--chroma goes with YUV frames, and these are {}; see --format", format.name());
    format.chroma = args.chroma == "nearest" ? ChromaFilter::nearest : ChromaFilter::linear;
  }
  return with_tags(format, args.tags, "--");
}

Shape frame_shape(const std::string& size, const std::string& format, const JobArgs& args) {
  Shape shape = parse_size(size, "--size", "1920x1080");
  shape.format = with_meaning(blaming("--format", [&] { return Format::parse(format); }), args);
  blaming("--size and --format", [&] { validate(shape); });
  return shape;
}

Format frame_format(const Format& natural, const Format& input, const JobArgs& args) {
  const Format format = args.out_format.empty()
                            ? natural
                            : blaming("--out-format", [&] { return Format::parse(args.out_format); });
  return inherit_tags(with_tags(format, args.out_tags, "--out-"), input);
}

std::string assumption(const Shape& shape, std::string_view prefix) {
  if (!shape.format.is_yuv()) return "";
  const bool lacks_matrix = shape.format.matrix == YuvMatrix::unspecified;
  const bool lacks_range = shape.format.range == YuvRange::unspecified;
  const std::string_view matrix = settle_tags(shape).matrix == YuvMatrix::bt709 ? "BT.709" : "BT.601";
  if (lacks_matrix && lacks_range) {
    return fmt::format("assuming {0} and limited range; {1}matrix and {1}range set them", matrix, prefix);
  }
  if (lacks_matrix) return fmt::format("assuming {}; {}matrix sets it", matrix, prefix);
  return lacks_range ? fmt::format("assuming limited range; {}range sets it", prefix) : "";
}

}  // namespace pf::cli
