// How a pixel is laid out in memory, and what its samples mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "pixfuse/error.hpp"

namespace pf {

/// u8 and u16 are fractions of full scale. Floats, i8 and i16 are the numbers that they are, and ops compute
/// with them in f32. i32 is an exact integer. u32 and i64 can only be moved and converted. A boolean is a
/// byte.
enum class SampleType : std::uint8_t { u8, u16, f16, bf16, f32, i32, i8, i16, u32, i64, f64, boolean };

inline constexpr int max_channels = 4096;

enum class Layout : std::uint8_t {
  interleaved,  ///< A pixel's samples lie side by side.
  planar,       ///< Each channel has a plane of its own.
  packed,       ///< A pixel is one 32-bit word of bit fields: see `Format::from_masks`.
  semiplanar,   ///< For YUV: a plane of luma, and one in which the two chromas lie side by side.
};

/// What the channel `a` means.
enum class Alpha : std::uint8_t {
  straight,
  premultiplied,
  none,         ///< It is data, like any other channel.
  unspecified,  ///< It is data too, but straight alpha to what needs one, such as `over` or a picture file.
};

/// The pixels that share a chroma sample: one, two side by side, or two by two. The planes of a JPEG may
/// also have two one above the other, four side by side, or four by two.
enum class Subsampling : std::uint8_t { s444, s422, s420, s440, s411, s410 };

// The tags of YUV. An output takes those it leaves unspecified from a YUV input. Failing that, they are
// limited range, left siting, and BT.709 if the image is at least 1280 wide or over 576 high, else BT.601.
enum class YuvMatrix : std::uint8_t { unspecified, bt601, bt709, bt2020 };
enum class YuvRange : std::uint8_t { unspecified, limited, full };
/// Where a chroma sample lies among the pixels that share it.
enum class ChromaSiting : std::uint8_t { unspecified, left, center, top_left };

/// How subsampled chroma is brought to every pixel on load.
enum class ChromaFilter : std::uint8_t {
  linear,
  nearest,
  /// For the 8-bit planes of a JPEG, which have no other tag and can only be read. Ops see them as the very
  /// rgb24 that libjpeg-turbo makes of them.
  jpeg,
};

/// The channels in memory order, a letter each: r, g, b, y (grey), a, and x for a sample that is
/// ignored on load and stored as full scale. For example "bgr", "argb", "bgrx", "y" or "ya".
/// YUV is "yuv" or "yvu" in planes, and "yuyv" or "uyvy" interleaved.
class Order {
 public:
  constexpr Order(std::string_view letters) : size_(static_cast<std::uint8_t>(letters.size())) {
    if (letters.size() > letters_.size()) {
      throw Error(Error::Kind::view, "channel order '" + std::string(letters) + "' has over four letters");
    }
    for (std::size_t i = 0; i < letters.size(); ++i) letters_[i] = letters[i];
  }
  constexpr Order(const char* letters) : Order(std::string_view(letters)) {}

  [[nodiscard]] constexpr std::string_view letters() const { return {letters_.data(), size_}; }

  friend constexpr bool operator==(const Order&, const Order&) = default;

 private:
  std::array<char, 4> letters_{};
  std::uint8_t size_;
};

struct Format {
  SampleType type = SampleType::u8;
  Order order = "rgb";
  Layout layout = Layout::interleaved;
  Alpha alpha = Alpha::straight;
  /// For u16, how many of the low bits are used (9 to 16), so that 2^bits - 1 is full scale. 0 is all.
  int bits = 0;
  /// For the packed layout, the bits of each letter of `order`.
  std::array<std::uint32_t, 4> masks{};

  // For YUV alone, which ops see as RGB.
  Subsampling subsampling = Subsampling::s444;
  bool high_bits = false;  ///< Whether `bits` are the high ones of a u16, as in p010.
  YuvMatrix matrix = YuvMatrix::unspecified;
  YuvRange range = YuvRange::unspecified;
  ChromaSiting siting = ChromaSiting::unspecified;
  ChromaFilter chroma = ChromaFilter::linear;

  /// 0, or from 5 to `max_channels`. So many channels have no colours and no alpha, and leave `order` as it
  /// is.
  int channel_count = 0;
  /// Whether samples are class numbers, which no op may blend. Those of i64 and boolean always are.
  bool labels = false;

  /// Any number of channels of data. Up to four are y, ya, rgb or rgba, with `Alpha::none`.
  static Format of_channels(int channels, SampleType type, Layout layout = Layout::interleaved);

  /// The format of a 32-bit framebuffer whose pixels are native words, as SDL and X11 describe them.
  /// A mask is one run of 1 to 16 bits. Bits outside every mask are stored as ones.
  static Format from_masks(std::uint32_t red, std::uint32_t green, std::uint32_t blue,
                           std::uint32_t alpha = 0);

  /// Reads one of ffmpeg's pix_fmt names, such as "bgr24", or what `name()` gives. Tags follow a YUV
  /// name as words: "nv12 bt709 full top-left nearest".
  static Format parse(std::string_view name);

  /// For example "u8 bgr", "f16 rgb planar", "u16 13-channel" or "nv12 bt709".
  [[nodiscard]] std::string name() const;

  [[nodiscard]] constexpr bool is_yuv() const { return order.letters().find('u') != std::string_view::npos; }
  /// The channels that ops see: `channel_count`, the letters of `order` other than x, or 3 for YUV.
  [[nodiscard]] int channels() const;
  [[nodiscard]] int planes() const;
  /// The bytes from one pixel to the next within the first plane.
  [[nodiscard]] int pixel_bytes() const;

  friend constexpr bool operator==(const Format&, const Format&) = default;

  static const Format gray8, gray16, grayf32, grayi32;
  static const Format rgb24, bgr24, rgb48, rgbf32;
  static const Format rgba, bgra, argb, abgr, rgbx, bgrx, rgba64, rgbaf32;
  static const Format nv12, nv21, p010, yuyv422, uyvy422;
  static const Format yuv420p, yuv422p, yuv444p, yuv420p10, yuv422p10, yuv444p10;
};

inline bool holds_labels(const Format& format) {
  return format.labels || format.type == SampleType::i64 || format.type == SampleType::boolean;
}

/// Whether the last channel that ops see is an alpha.
inline bool has_alpha(const Format& format) {
  return format.channel_count == 0 && format.channels() % 2 == 0 && !holds_labels(format) &&
         (format.alpha == Alpha::straight || format.alpha == Alpha::premultiplied);
}

inline constexpr Format Format::gray8{.order = "y"};
inline constexpr Format Format::gray16{.type = SampleType::u16, .order = "y"};
inline constexpr Format Format::grayf32{.type = SampleType::f32, .order = "y"};
inline constexpr Format Format::grayi32{.type = SampleType::i32, .order = "y"};
inline constexpr Format Format::rgb24{.order = "rgb"};
inline constexpr Format Format::bgr24{.order = "bgr"};
inline constexpr Format Format::rgb48{.type = SampleType::u16, .order = "rgb"};
inline constexpr Format Format::rgbf32{.type = SampleType::f32, .order = "rgb"};
inline constexpr Format Format::rgba{.order = "rgba"};
inline constexpr Format Format::bgra{.order = "bgra"};
inline constexpr Format Format::argb{.order = "argb"};
inline constexpr Format Format::abgr{.order = "abgr"};
inline constexpr Format Format::rgbx{.order = "rgbx"};
inline constexpr Format Format::bgrx{.order = "bgrx"};
inline constexpr Format Format::rgba64{.type = SampleType::u16, .order = "rgba"};
inline constexpr Format Format::rgbaf32{.type = SampleType::f32, .order = "rgba"};
inline constexpr Format Format::nv12{
    .order = "yuv", .layout = Layout::semiplanar, .subsampling = Subsampling::s420};
inline constexpr Format Format::nv21{
    .order = "yvu", .layout = Layout::semiplanar, .subsampling = Subsampling::s420};
inline constexpr Format Format::p010{.type = SampleType::u16,
                                     .order = "yuv",
                                     .layout = Layout::semiplanar,
                                     .bits = 10,
                                     .subsampling = Subsampling::s420,
                                     .high_bits = true};
inline constexpr Format Format::yuv420p{
    .order = "yuv", .layout = Layout::planar, .subsampling = Subsampling::s420};
inline constexpr Format Format::yuv422p{
    .order = "yuv", .layout = Layout::planar, .subsampling = Subsampling::s422};
inline constexpr Format Format::yuv444p{.order = "yuv", .layout = Layout::planar};
inline constexpr Format Format::yuv420p10{.type = SampleType::u16,
                                          .order = "yuv",
                                          .layout = Layout::planar,
                                          .bits = 10,
                                          .subsampling = Subsampling::s420};
inline constexpr Format Format::yuv422p10{.type = SampleType::u16,
                                          .order = "yuv",
                                          .layout = Layout::planar,
                                          .bits = 10,
                                          .subsampling = Subsampling::s422};
inline constexpr Format Format::yuv444p10{
    .type = SampleType::u16, .order = "yuv", .layout = Layout::planar, .bits = 10};
inline constexpr Format Format::yuyv422{.order = "yuyv", .subsampling = Subsampling::s422};
inline constexpr Format Format::uyvy422{.order = "uyvy", .subsampling = Subsampling::s422};

}  // namespace pf
