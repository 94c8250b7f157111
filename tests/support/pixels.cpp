// Reads and writes samples by the definition of a Format.
#include "support/pixels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <ranges>

namespace pf::test {
namespace {

bool is_code(SampleType type) { return type == SampleType::u8 || type == SampleType::u16; }
bool is_short_float(SampleType type) { return type == SampleType::f16 || type == SampleType::bf16; }
int fraction_bits(SampleType type) { return type == SampleType::f16 ? 10 : 7; }
std::uint32_t infinity_bits(SampleType type) { return type == SampleType::f16 ? 0x7C00 : 0x7F80; }

/// As if the exponent went on, so that the bits of infinity give the next power of two.
double magnitude(SampleType type, std::uint32_t bits) {
  const int unit = 1 << fraction_bits(type);
  const int exponent = static_cast<int>(bits) / unit;
  const double significand = (exponent > 0 ? 1 : 0) + static_cast<double>(bits % unit) / unit;
  return std::ldexp(significand, std::max(exponent, 1) - (type == SampleType::f16 ? 15 : 127));
}

/// Where one sample lies: in the bits `mask` of the `bytes` at `offset`.
struct Field {
  std::ptrdiff_t offset;
  int bytes;
  std::uint64_t mask;
  double full_scale;
};

Field field_of(const ConstView& view, std::ptrdiff_t pixel, int channel) {
  const Format& format = view.format;
  const auto position_by_letter = [&] {
    const std::string_view letters = std::array{"y", "ya", "rgb", "rgba"}.at(format.channels() - 1);
    return static_cast<int>(format.order.letters().find(letters[channel]));
  };
  const int position = format.channel_count != 0 ? channel : position_by_letter();
  if (format.layout == Layout::packed) {
    const std::uint32_t mask = format.masks.at(position);
    return {pixel, 4, mask, static_cast<double>(mask >> std::countr_zero(mask))};
  }
  const int bytes = std::array{1, 2, 2, 2, 4, 4, 1, 2, 4, 8, 8, 1}.at(static_cast<int>(format.type));
  const std::ptrdiff_t step = format.layout == Layout::planar ? std::ptrdiff_t{view.plane_stride} : bytes;
  const double codes = std::exp2(format.bits != 0 ? format.bits : 8 * bytes);
  return {pixel + position * step, bytes, ~0ULL, is_code(format.type) ? codes - 1 : 1};
}

/// In the order of a list of numbers.
std::vector<Field> fields_of(const ConstView& unresolved) {
  const ConstView view = unresolved.resolved();
  std::vector<Field> fields;
  for (int image = 0; image < view.batch; ++image) {
    for (int y = 0; y < view.height; ++y) {
      for (std::ptrdiff_t x = 0; x < view.width; ++x) {
        const auto pixel = image * view.batch_stride + y * view.pitch + x * view.format.pixel_bytes();
        for (int c = 0; c < view.format.channels(); ++c) fields.push_back(field_of(view, pixel, c));
      }
    }
  }
  return fields;
}

double read(const ConstView& view, const Field& field) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const std::byte*>(view.data) + field.offset, field.bytes);
  bits = (bits & field.mask) >> std::countr_zero(field.mask);
  switch (view.format.type) {
    using enum SampleType;
    case f16:
    case bf16: return short_float_value(view.format.type, bits);
    case f32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case f64: return std::bit_cast<double>(bits);
    case i8: return static_cast<std::int8_t>(bits);
    case i16: return static_cast<std::int16_t>(bits);
    case i32: return static_cast<std::int32_t>(bits);
    default: return static_cast<double>(static_cast<std::int64_t>(bits));
  }
}

std::uint64_t bits_of(SampleType type, double sample) {
  if (is_short_float(type)) return short_float_bits(type, sample);
  if (type == SampleType::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(sample));
  return type == SampleType::f64 ? std::bit_cast<std::uint64_t>(sample) : std::llround(sample);
}

/// In the units of a sample.
double allowed_error(SampleType type, double full_scale, double exact) {
  if (is_code(type)) return full_scale <= 255 ? 0.52 : 0.6;
  const double half_ulp = is_short_float(type) ? std::ldexp(std::abs(exact), -fraction_bits(type) - 1) : 0;
  return 4e-6 * std::max(std::abs(exact), 1.0) + half_ulp;
}

bool is_near(double actual, double expected, double tolerance) {
  if (std::isfinite(expected)) return std::abs(actual - expected) <= tolerance;
  return actual == expected || (std::isnan(actual) && std::isnan(expected));
}

MATCHER_P2(HasSamples, samples, tolerance,
           fmt::format("is {} within {}", fmt::join(samples, " "), tolerance)) {
  return std::ranges::equal(samples_of(arg), samples,
                            [&](double a, double b) { return is_near(a, b, tolerance); });
}

}  // namespace

double short_float_value(SampleType type, std::uint32_t bits) {
  const std::uint32_t unsigned_bits = bits & 0x7FFFU;
  if (unsigned_bits > infinity_bits(type)) return NAN;
  const double value = unsigned_bits == infinity_bits(type) ? HUGE_VAL : magnitude(type, unsigned_bits);
  return (bits & 0x8000U) != 0 ? -value : value;
}

std::uint32_t short_float_bits(SampleType type, double value) {
  if (std::isnan(value)) return 0x7FFF;
  const auto rounds_past = [&](std::uint32_t bits) {
    const double midpoint = (magnitude(type, bits) + magnitude(type, bits + 1)) / 2;
    return std::abs(value) > midpoint || (std::abs(value) == midpoint && bits % 2 != 0);
  };
  const auto finite = std::views::iota(0U, infinity_bits(type));
  return (std::ranges::partition_point(finite, rounds_past) - finite.begin()) +
         (std::signbit(value) ? 0x8000 : 0);
}

Image image_of(const Shape& shape, const Numbers& samples) {
  Image image(shape);
  std::memset(image.data(), 0, image.bytes());
  const std::vector<Field> fields = fields_of(image);
  EXPECT_EQ(fields.size(), samples.size()) << "the numbers do not fill the image";
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::byte* const address = static_cast<std::byte*>(image.data()) + fields[i].offset;
    std::uint64_t word = 0;
    std::memcpy(&word, address, fields[i].bytes);
    word |= bits_of(shape.format.type, samples.at(i)) << std::countr_zero(fields[i].mask);
    std::memcpy(address, &word, fields[i].bytes);
  }
  return image;
}

Image row_of(const Format& format, const Numbers& samples) {
  return image_of({static_cast<int>(samples.size()) / format.channels(), 1, format}, samples);
}

Image noise(const Shape& shape) {
  std::mt19937 random(shape.width * 31 + shape.height);
  Numbers samples;
  for (const Field& field : fields_of(Image(shape))) {
    samples.push_back(std::clamp(static_cast<double>(random()) * 0x1p-32 * 1.1 - 0.05, 0.0, 1.0) *
                      field.full_scale);
  }
  return image_of(shape, samples);
}

Numbers samples_of(const ConstView& view) {
  Numbers samples;
  for (const Field& field : fields_of(view)) samples.push_back(read(view, field));
  return samples;
}

Numbers fractions_of(const ConstView& view) {
  Numbers fractions;
  for (const Field& field : fields_of(view)) fractions.push_back(read(view, field) / field.full_scale);
  return fractions;
}

std::vector<std::uint8_t> bytes_of(const Image& image) {
  const auto* const first = static_cast<const std::uint8_t*>(image.data());
  return {first, first + image.bytes()};
}

Image run(std::string_view text, const ConstView& input, const RunOptions& options) {
  return Pipeline::parse(text)(input, options);
}

Image run_into(const Format& format, std::string_view text, const ConstView& input) {
  const Pipeline pipeline = Pipeline::parse(text);
  Shape shape = pipeline.output_shape(input.shape());
  shape.format = format;
  Image output(shape);
  pipeline.run(input, output);
  return output;
}

testing::Matcher<const Image&> PixelsNear(const Numbers& samples, double tolerance) {
  return HasSamples(samples, tolerance);
}

testing::AssertionResult is_accurate(const ConstView& view, const Numbers& exact, double extra) {
  const std::vector<Field> fields = fields_of(view);
  if (fields.size() != exact.size()) {
    return testing::AssertionFailure() << "there are " << fields.size() << " samples, not " << exact.size();
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const double scale = fields[i].full_scale;
    const double clamped = exact[i] > 0 ? std::min(exact[i], 1.0) : 0;
    const double expected = is_code(view.format.type) ? clamped * scale : exact[i];
    const double actual = read(view, fields[i]);
    if (!is_near(actual, expected, allowed_error(view.format.type, scale, expected) + extra * scale)) {
      return testing::AssertionFailure() << fmt::format("sample {} of {}x{} {} is {}, not {}", i, view.width,
                                                        view.height, view.format.name(), actual, expected);
    }
  }
  return testing::AssertionSuccess();
}

std::string error_of(Error::Kind kind, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), kind) << error.what();
    return error.what();
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

std::string refusal(std::string_view text, const ConstView& input, const RunOptions& options) {
  SCOPED_TRACE(text.substr(0, 200));
  return error_of(Error::Kind::pipeline, [&] { run(text, input, options); });
}

}  // namespace pf::test

namespace pf {

void PrintTo(const Format& format, std::ostream* out) { *out << format.name(); }

void PrintTo(const Shape& shape, std::ostream* out) {
  *out << fmt::format("{} of {}x{} {}", shape.batch, shape.width, shape.height, shape.format.name());
}

void PrintTo(const Image& image, std::ostream* out) {
  *out << testing::PrintToString(image.shape()) << " " << testing::PrintToString(test::samples_of(image));
}

}  // namespace pf
