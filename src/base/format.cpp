// The geometry and the validity of formats.
#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"

namespace pf {
namespace {

bool has_wide_mask(const Format& format) {
  return std::ranges::any_of(format.masks, [](std::uint32_t mask) { return std::popcount(mask) > 8; });
}

void validate_masks(const Format& format) {
  const std::string_view letters = format.order.letters();
  std::uint32_t taken = 0;
  for (int i = 0; i < count(letters); ++i) {
    const std::uint32_t mask = format.masks[i];
    if (mask == 0 || std::countl_zero(mask) + std::popcount(mask) + std::countr_zero(mask) != 32 ||
        std::popcount(mask) > 16) {
      fail(Error::Kind::view, "the mask of channel {}, {:#010x}, is not one run of 1 to 16 bits", letters[i],
           mask);
    }
    if ((taken & mask) != 0) {
      fail(Error::Kind::view, "the mask of channel {}, {:#010x}, overlaps another", letters[i], mask);
    }
    taken |= mask;
  }
  if (format.type == SampleType::u8 && has_wide_mask(format)) {
    fail(Error::Kind::view, "a packed format with a mask of over 8 bits has the type u16; use from_masks");
  }
}

void validate_yuv(const Format& format) {
  if (format.subsampling > Subsampling::s410 || format.matrix > YuvMatrix::bt2020 ||
      format.range > YuvRange::full || format.siting > ChromaSiting::top_left ||
      format.chroma > ChromaFilter::jpeg) {
    fail(Error::Kind::view, "the format's subsampling or one of its tags is none of the named values");
  }
  if (is_of_jpeg(format) || format.subsampling > Subsampling::s420) {
    const Format planes{.order = "yuv",
                        .layout = Layout::planar,
                        .subsampling = format.subsampling,
                        .chroma = ChromaFilter::jpeg};
    if (format == planes) return;
    fail(
        Error::Kind::view,
        "the tag jpeg, which 4:4:0, 4:1:1 and 4:1:0 need, goes with u8 yuv in three planes and no other tag");
  }
  const bool in_planes = (format.order == "yuv" || format.order == "yvu") &&
                         (format.layout == Layout::planar || format.layout == Layout::semiplanar);
  const bool in_pairs = (format.order == "yuyv" || format.order == "uyvy") &&
                        format.layout == Layout::interleaved && format.subsampling == Subsampling::s422;
  if (!holds_codes(format) || format.alpha == Alpha::premultiplied || !(in_planes || in_pairs)) {
    fail(Error::Kind::view,
         "YUV is u8 or u16 without alpha, as yuv or yvu in planes or as yuyv or uyvy in 4:2:2; start from a "
         "constant such as Format::nv12");
  }
}

bool has_yuv_fields(const Format& format) {
  Format plain{format.type, format.order, format.layout, format.alpha, format.bits, format.masks};
  plain.channel_count = format.channel_count;
  plain.labels = format.labels;
  return format.layout == Layout::semiplanar || format != plain;
}

void check_channels(int channels) {
  if (channels < 1 || channels > max_channels)
    fail(Error::Kind::view, "an image has 1 to {} channels, not {}", with_commas(max_channels), channels);
}

void validate_many_channels(const Format& format) {
  check_channels(format.channel_count);
  if (format.channel_count < 5 || format.order != Format().order || format.layout > Layout::planar) {
    fail(Error::Kind::view,
         "a channel_count goes with five or more channels, interleaved or planar, and with no order; use "
         "Format::of_channels");
  }
}

}  // namespace

bool is_valid(Order order) {
  // A set of letters is a bit for each.
  constexpr auto bit = [](char letter) { return letter >= 'a' && letter <= 'z' ? 2U << (letter - 'a') : 1U; };
  unsigned letters = 0;
  for (const char letter : order.letters()) letters |= bit(letter);
  if (std::popcount(letters) != count(order.letters())) return false;
  const unsigned colors = letters & ~((letters & bit('a')) != 0 ? bit('a') : bit('x'));
  return colors == bit('y') || colors == (bit('r') | bit('g') | bit('b'));
}

void validate(const Format& format) {
  if (format.type > SampleType::boolean || format.layout > Layout::semiplanar ||
      format.alpha > Alpha::unspecified) {
    fail(Error::Kind::view, "the format's type, layout or alpha is none of the named values");
  }
  if (format.channel_count != 0) validate_many_channels(format);
  if (format.is_yuv()) {
    validate_yuv(format);
  } else if (has_yuv_fields(format)) {
    fail(Error::Kind::view, "channel order '{}' is not YUV, so it has no chroma planes, matrix or range",
         format.order.letters());
  } else if (!is_valid(format.order)) {
    fail(Error::Kind::view, "channel order '{}' is not y, or r, g and b, with at most one a or x",
         format.order.letters());
  }
  const bool bits_fit = format.type == SampleType::u16 ? format.bits > 8 && format.bits <= 16
                                                       : format.bits == 8 * sample_bytes(format);
  if (format.bits != 0 && !bits_fit) {
    fail(Error::Kind::view, "{} samples cannot have {} bits; only u16 has a choice, from 9 to 16",
         type_name(format), format.bits);
  }
  if (format.layout != Layout::packed) return;
  if (!holds_codes(format) || format.channels() < 3 || format.channels() < count(format.order.letters())) {
    fail(Error::Kind::view, "a packed format holds integer codes for r, g, b and perhaps a; use from_masks");
  }
  validate_masks(format);
}

Order standard_order(int channels) {
  constexpr std::array<Order, 4> orders{"y", "ya", "rgb", "rgba"};
  return orders.at(channels - 1);
}

Format standard_format(int channels, SampleType type, Layout layout) {
  check_channels(channels);
  if (channels > 4) return {.type = type, .layout = layout, .channel_count = channels};
  return {.type = type, .order = standard_order(channels), .layout = layout};
}

int samples_per_pixel(const Format& format) {
  return format.channel_count != 0 ? format.channel_count : count(format.order.letters());
}

std::pair<double, double> integer_range(const Format& format) {
  using enum SampleType;
  if (format.type == boolean) return {0, 1};
  const bool is_signed = format.type != u8 && format.type != u16 && format.type != u32;
  const double limit = std::ldexp(1, std::min(bit_depth(format) - (is_signed ? 1 : 0), 53));
  return {is_signed ? -limit : 0, limit - 1};
}

int sample_bytes(const Format& format) {
  constexpr std::array bytes{1, 2, 2, 2, 4, 4, 1, 2, 4, 8, 8, 1};
  return format.layout == Layout::packed ? 4 : bytes.at(static_cast<int>(format.type));
}

int position_of(const Format& format, int channel) {
  if (format.channel_count != 0) return channel;
  return static_cast<int>(format.order.letters().find(standard_order(format.channels()).letters()[channel]));
}

int full_scale(const Format& format, int channel) {
  if (format.layout == Layout::packed) {
    return (1 << std::popcount(format.masks[position_of(format, channel)])) - 1;
  }
  return (1 << bit_depth(format)) - 1;
}

Format inherit_tags(Format output, const Format& input) {
  if (!output.is_yuv() || is_of_jpeg(output)) return output;
  if (output.matrix == YuvMatrix::unspecified) output.matrix = input.matrix;
  if (output.range == YuvRange::unspecified) output.range = input.range;
  if (output.siting == ChromaSiting::unspecified) output.siting = input.siting;
  return output;
}

int Format::channels() const {
  if (channel_count != 0) return channel_count;
  if (is_yuv()) return 3;
  return count(order.letters()) - static_cast<int>(std::ranges::count(order.letters(), 'x'));
}

int Format::planes() const {
  if (layout == Layout::semiplanar) return 2;
  return layout == Layout::planar ? samples_per_pixel(*this) : 1;
}

int Format::pixel_bytes() const {
  if (layout != Layout::interleaved) return sample_bytes(*this);
  return sample_bytes(*this) * (subsampling == Subsampling::s444 ? samples_per_pixel(*this) : 2);
}

Format Format::of_channels(int channels, SampleType type, Layout layout) {
  Format format = standard_format(channels, type, layout);
  if (has_channel_a(format)) format.alpha = Alpha::none;
  return format;
}

Format Format::from_masks(std::uint32_t red, std::uint32_t green, std::uint32_t blue, std::uint32_t alpha) {
  Format packed{
      .order = alpha != 0 ? "rgba" : "rgb", .layout = Layout::packed, .masks = {red, green, blue, alpha}};
  if (has_wide_mask(packed)) packed.type = SampleType::u16;
  validate(packed);

  // Masks that are whole bytes make a plain interleaved format.
  static_assert(std::endian::native == std::endian::little);
  std::string letters = "xxxx";
  for (int i = 0; i < packed.channels(); ++i) {
    const int byte = std::countr_zero(packed.masks[i]) / 8;
    if (packed.masks[i] == 0xFFU << (8 * byte)) letters[byte] = packed.order.letters()[i];
  }
  const Format bytes{.order = Order(letters)};
  return bytes.channels() == packed.channels() ? bytes : packed;
}

}  // namespace pf
