// What the rest of the library needs to know about a Format.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "pixfuse/format.hpp"

namespace pf {

/// Indexed by SampleType, by Layout and by Alpha.
inline constexpr std::array<std::string_view, 12> type_names{"u8", "u16", "f16", "bf16", "f32", "i32",
                                                             "i8", "i16", "u32", "i64",  "f64", "bool"};
inline constexpr std::array<std::string_view, 4> layout_names{"interleaved", "planar", "packed",
                                                              "semiplanar"};
inline constexpr std::array<std::string_view, 4> alpha_names{"straight", "premultiplied", "no-alpha",
                                                             "unspecified-alpha"};

inline std::string_view type_name(const Format& format) {
  return type_names.at(static_cast<int>(format.type));
}

/// Throws, naming the cause, unless the fields make sense together.
void validate(const Format& format);

/// Whether the letters are y, or r, g and b, with or without one a or x.
bool is_valid(Order order);

/// "y", "ya", "rgb" or "rgba": the order in which ops see that many channels.
Order standard_order(int channels);

/// So many channels in the order in which ops see them. A second or a fourth is alpha.
Format standard_format(int channels, SampleType type, Layout layout = Layout::interleaved);

/// Those in memory, with any x.
int samples_per_pixel(const Format& format);

/// Whether it has the channel a, be that an alpha or data.
inline bool has_channel_a(const Format& format) {
  return format.channel_count == 0 && format.channels() % 2 == 0;
}

/// The bytes of one unit of memory: a sample, or a whole packed pixel.
int sample_bytes(const Format& format);

/// How many bits of that unit are used.
inline int bit_depth(const Format& format) {
  return format.bits != 0 ? format.bits : 8 * sample_bytes(format);
}

/// Whether the samples are codes that stand for fractions of full scale.
inline bool holds_codes(const Format& format) {
  return (format.type == SampleType::u8 || format.type == SampleType::u16) && !format.labels;
}

/// Whether the samples may be NaN or infinite.
inline bool holds_floats(const Format& format) {
  using enum SampleType;
  return format.type == f16 || format.type == bf16 || format.type == f32 || format.type == f64;
}

/// Whether 1 is white.
inline bool has_full_scale(const Format& format) {
  return holds_codes(format) || (holds_floats(format) && !format.labels);
}

/// Whether ops see the samples as integers, and not as floats.
inline bool holds_exact_integers(const Format& format) {
  return format.type == SampleType::i32 || format.type == SampleType::u32 ||
         (holds_labels(format) && !holds_floats(format));
}

/// The least and the greatest sample of a type of integers, as far as a double tells them apart.
std::pair<double, double> integer_range(const Format& format);

/// What the last of two or four channels is, in an array of that type which says nothing.
inline Alpha usual_alpha(SampleType type) {
  using enum SampleType;
  return type == u8 || type == u16 || type == i32 ? Alpha::straight : Alpha::unspecified;
}

/// The format as something that needs an alpha takes it.
inline Format assuming_alpha(Format format) {
  if (format.alpha == Alpha::unspecified) format.alpha = Alpha::straight;
  return format;
}

/// The pixels across, and the rows, that share a chroma sample.
struct ChromaStep {
  int x, y;
};
/// Indexed by Subsampling.
inline constexpr std::array<ChromaStep, 6> chroma_steps{{{1, 1}, {2, 1}, {2, 2}, {1, 2}, {4, 1}, {4, 2}}};

inline int chroma_step_x(const Format& format) {
  return chroma_steps.at(static_cast<int>(format.subsampling)).x;
}
inline int chroma_step_y(const Format& format) {
  return chroma_steps.at(static_cast<int>(format.subsampling)).y;
}

inline bool is_of_jpeg(const Format& format) { return format.chroma == ChromaFilter::jpeg; }

/// `output` with the tags that it leaves unspecified taken from `input`, if both are YUV.
Format inherit_tags(Format output, const Format& input);

/// For YUV, RGB in samples of its type. Any other format stays as it is.
inline Format without_yuv(const Format& format) {
  return format.is_yuv() ? Format{.type = format.type} : format;
}

/// The same channels in whole samples of `type`. YUV becomes RGB.
inline Format with_type(const Format& format, SampleType type) {
  if (format.is_yuv()) return {.type = type};
  const Layout layout = format.layout == Layout::packed ? Layout::interleaved : format.layout;
  return {.type = type,
          .order = format.order,
          .layout = layout,
          .alpha = format.alpha,
          .channel_count = format.channel_count,
          .labels = format.labels};
}

/// The same samples for other channels. Without an alpha, nothing is left to be premultiplied or unspecified.
inline Format with_order(Format format, Order order) {
  format = without_yuv(format);
  format.order = order;
  format.channel_count = 0;
  if (format.alpha != Alpha::none && format.channels() % 2 == 1) format.alpha = Alpha::straight;
  return format;
}

/// Where in memory order the channel that ops see as number `channel` lies.
int position_of(const Format& format, int channel);

/// The code that means 1 in that channel of a format that holds codes.
int full_scale(const Format& format, int channel);

}  // namespace pf
