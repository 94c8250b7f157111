// Small images to and from numbers, and matchers for them. It shares no conversion with the library.
//
// A list of numbers goes pixel by pixel as R, G, B, A (or Y, A), whatever the order and layout in memory.
// Each is the sample itself, so a code for u8 and u16, unless it is called a fraction.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <functional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "pixfuse/pixfuse.hpp"

namespace pf {

void PrintTo(const Format& format, std::ostream* out);
void PrintTo(const Shape& shape, std::ostream* out);
void PrintTo(const Image& image, std::ostream* out);

}  // namespace pf

namespace pf::test {

using Numbers = std::vector<double>;

/// Floats are rounded to the format's type.
Image image_of(const Shape& shape, const Numbers& samples);
/// An image one pixel high.
Image row_of(const Format& format, const Numbers& samples);
inline Image grey(const Numbers& samples) { return row_of(Format::gray8, samples); }
inline Image rgb(const Numbers& samples) { return row_of(Format::rgb24, samples); }
inline Image rgba(const Numbers& samples) { return row_of(Format::rgba, samples); }
inline Image floats(const Numbers& samples) { return row_of(Format::grayf32, samples); }
/// Seeded fractions from 0 to 1, with both ends among them.
Image noise(const Shape& shape);

Numbers samples_of(const ConstView& view);
Numbers fractions_of(const ConstView& view);
std::vector<std::uint8_t> bytes_of(const Image& image);

/// The value of the low 16 bits as an f16 or a bf16, by the definition of those types.
double short_float_value(SampleType type, std::uint32_t bits);
/// The bits of the f16 or bf16 nearest `value`, half to even, found by searching among those values.
std::uint32_t short_float_bits(SampleType type, double value);

Image run(std::string_view text, const ConstView& input = {}, const RunOptions& options = {});
/// Into an output view of that format.
Image run_into(const Format& format, std::string_view text, const ConstView& input);

/// NaN matches NaN.
testing::Matcher<const Image&> PixelsNear(const Numbers& samples, double tolerance);
inline testing::Matcher<const Image&> PixelsAre(auto... samples) {
  return PixelsNear({static_cast<double>(samples)...}, 0);
}

/// Whether the image is as near these fractions as one op must be to its formula. `extra` is a fraction.
testing::AssertionResult is_accurate(const ConstView& view, const Numbers& exact, double extra = 0);

/// The message of the Error that `action` throws. Another kind, or none, fails the test.
std::string error_of(Error::Kind kind, const std::function<void()>& action);
/// The message with which the pipeline refuses that input.
std::string refusal(std::string_view text, const ConstView& input, const RunOptions& options = {});

}  // namespace pf::test
