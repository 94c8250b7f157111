// Amends formats, and names the option that is at fault.
#include "io/frame_formats.hpp"

#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/transfer.hpp"

namespace pf::io {
namespace {

/// Does `work`, whose errors are the option's fault.
auto blaming(std::string_view option, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    refuse("{}: {}", option, error.what());
  }
}

Format with_tags(Format format, const auto& tags, std::string_view prefix) {
  if (has_tags(tags) && !format.is_yuv()) {
    refuse("{0}matrix and {0}range describe YUV frames, and these are {1}; see {0}format", prefix,
           format.name());
  }
  if (tags.matrix != YuvMatrix::unspecified) format.matrix = tags.matrix;
  if (tags.range != YuvRange::unspecified) format.range = tags.range;
  return format;
}

}  // namespace

Format with_meaning(Format format, const InputOptions& options) {
  format.alpha = options.alpha.value_or(format.alpha);
  if (options.bits != 0) {
    if (format.type != SampleType::u16)
      refuse("--bits goes with 16-bit samples, and these are {}", format.name());
    format.bits = options.bits == 16 ? 0 : options.bits;
  }
  if (options.chroma && !format.is_yuv())
    refuse("--chroma goes with YUV frames, and these are {}; see --format", format.name());
  format.chroma = options.chroma.value_or(format.chroma);
  return with_tags(format, options, "--");
}

Shape raw_shape(const InputOptions& options) {
  Shape shape = *options.raw;
  shape.format = with_meaning(shape.format, options);
  blaming("--size and --format", [&] { validate(shape); });
  return shape;
}

Format frame_format(const Format& natural, const Format& input, const OutputOptions& options) {
  const Format format = options.format.empty()
                            ? natural
                            : blaming("--out-format", [&] { return Format::parse(options.format); });
  return inherit_tags(inherit_tags(with_tags(format, options, "--out-"), natural), input);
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

}  // namespace pf::io
