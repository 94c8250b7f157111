// How a pixel is laid out in memory, and what its samples mean.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "pixfuse/error.hpp"

namespace pf {

/// u8 and u16 are fractions of full scale, floats are taken as they are, i32 is an exact integer.
enum class SampleType : std::uint8_t { u8, u16, f16, bf16, f32, i32 };

enum class Layout : std::uint8_t {
  interleaved,  ///< A pixel's samples lie side by side.
  planar,       ///< Each channel has a plane of its own.
  packed,       ///< A pixel is one 32-bit word of bit fields: see `Format::from_masks`.
};

/// What the channel `a` means. Under `none` it is data like any other channel.
enum class Alpha : std::uint8_t { straight, premultiplied, none };

/// The channels in memory order, a letter each: r, g, b, y (grey), a, and x for a sample that is
/// ignored on load and stored as full scale. For example "bgr", "argb", "bgrx", "y" or "ya".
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

  /// The format of a 32-bit framebuffer whose pixels are native words, as SDL and X11 describe them.
  /// A mask is one run of 1 to 16 bits. Bits outside every mask are stored as ones.
  static Format from_masks(std::uint32_t red, std::uint32_t green, std::uint32_t blue,
                           std::uint32_t alpha = 0);

  /// Reads one of ffmpeg's pix_fmt names, such as "bgr24", or what `name()` gives.
  static Format parse(std::string_view name);

  /// For example "u8 bgr" or "f16 rgb planar".
  [[nodiscard]] std::string name() const;

  /// The channels that ops see, 1 to 4: the letters of `order` other than x.
  [[nodiscard]] int channels() const;
  [[nodiscard]] int planes() const;
  /// The bytes from one pixel to the next within a plane.
  [[nodiscard]] int pixel_bytes() const;

  friend constexpr bool operator==(const Format&, const Format&) = default;

  static const Format gray8, gray16, grayf32, grayi32;
  static const Format rgb24, bgr24, rgb48, rgbf32;
  static const Format rgba, bgra, argb, abgr, rgbx, bgrx, rgba64, rgbaf32;
};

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

}  // namespace pf
