// Lays out, fills and compares buffers on the host.
#include "frames.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>
#include <stdexcept>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"

namespace pf::bench {
namespace {

/// How far into a row the crops start: whole 3-byte pixels, and out of step with each other.
constexpr int input_skew = 3;
constexpr int output_skew = 9;

/// Random data repeats after so many words. A prime is a multiple of no pitch.
constexpr int noise_period = 1'000'003;

Frame place(const Shape& shape, Placement placement, int padding, int skew) {
  const int row = shape.width * shape.format.pixel_bytes();
  if (placement == Placement::odd_pitch) {
    const int sample = sample_bytes(shape.format);
    return {shape, (row / sample | 1) * sample};
  }
  if (placement == Placement::odd_crop) {
    const int pitch = round_up(skew + row, buffer_alignment);
    return {shape, pitch, pitch + skew};
  }
  return {shape, row + padding};
}

std::vector<std::uint32_t> noise(SampleType type) {
  std::vector<std::uint32_t> words(noise_period);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run is to see the same pixels.
  std::ranges::generate(words, [type, random = std::mt19937()]() mutable {
    const auto bits = static_cast<std::uint32_t>(random());
    if (type == SampleType::f32)
      return std::bit_cast<std::uint32_t>(static_cast<float>(bits >> 8U) * 0x1p-24F);
    return type == SampleType::i32 ? bits >> 8U : bits;  // Far from where wrapping and saturating differ.
  });
  return words;
}

template <class... Args>
[[noreturn]] void wrong(fmt::format_string<Args...> message, Args&&... args) {
  throw std::runtime_error("wrong result: " + fmt::format(message, std::forward<Args>(args)...));
}

void check_bits(const Frame& frame, const Bytes& actual, const Bytes& expected) {
  if (std::memcmp(actual.data(), expected.data(), expected.size()) == 0) return;
  const auto [got, wanted] = std::ranges::mismatch(actual, expected);
  const std::ptrdiff_t at = got - actual.begin() - frame.offset;
  wrong("byte {} of row {} is {:#04x}, not {:#04x}", at % frame.pitch, at / frame.pitch,
        std::to_integer<int>(*got), std::to_integer<int>(*wanted));
}

template <class Sample>
void check_samples(const Frame& frame, const Bytes& actual, const Bytes& expected, Tolerance tolerance) {
  constexpr double codes_per_unit = std::is_floating_point_v<Sample> ? 255 : 1;
  const auto sample = [](const Bytes& buffer, std::size_t at) {
    Sample value{};
    std::memcpy(&value, &buffer[at], sizeof value);
    return static_cast<double>(value);
  };
  const std::size_t row_bytes = frame.row_bytes();
  double sum = 0;
  for (int y = 0; y < frame.shape.height; ++y) {
    const std::size_t row = frame.offset + static_cast<std::size_t>(y) * frame.pitch;
    for (std::size_t x = 0; x < row_bytes; x += sizeof(Sample)) {
      const double error = std::abs(sample(actual, row + x) - sample(expected, row + x)) * codes_per_unit;
      if (!(error <= tolerance.worst))
        wrong("sample {} of row {} is off by {:.3g} codes", x / sizeof(Sample), y, error);
      sum += error;
    }
  }
  const double mean = sum * sizeof(Sample) / static_cast<double>(dense_bytes(frame.shape));
  if (mean > tolerance.mean) wrong("samples are off by {:.3g} codes on average", mean);
}

}  // namespace

std::size_t Frames::bytes_moved() const { return dense_bytes(in.shape) + dense_bytes(out.shape); }

Frames frames_of(const Workload& row, const Pipeline& pipeline) {
  Shape output = pipeline.output_shape(row.input);
  output.format = row.output;
  return {place(row.input, row.placement, 0, input_skew),
          place(output, row.placement, row.output_padding, output_skew),
          row.placement == Placement::in_place};
}

Frames frames_of_copy(const Frames& job) {
  const auto bytes = static_cast<int>(job.bytes_moved() / 2);
  const Frame frame{{bytes, 1, Format::gray8}, bytes};
  return {frame, frame};
}

Bytes random_buffer(const Frame& frame) {
  const std::vector<std::uint32_t> words = noise(frame.shape.format.type);
  const std::size_t period = words.size() * sizeof(words[0]);
  Bytes buffer(frame.buffer_bytes());
  for (std::size_t at = frame.offset % sample_bytes(frame.shape.format); at < buffer.size(); at += period) {
    std::memcpy(&buffer[at], words.data(), std::min(period, buffer.size() - at));
  }
  return buffer;
}

Bytes run_on_host(const Pipeline& pipeline, const Frames& frames, const Bytes& input, Device device) {
  Bytes output(frames.out.buffer_bytes(), unwritten);
  pipeline.run(frames.in.view(input.data()), frames.out.view(output.data()), {.device = device});
  return output;
}

void check_result(const Frame& frame, const Bytes& actual, const Bytes& expected, Tolerance tolerance) {
  if (tolerance.worst == 0) return check_bits(frame, actual, expected);
  switch (frame.shape.format.type) {
    case SampleType::u8: return check_samples<std::uint8_t>(frame, actual, expected, tolerance);
    case SampleType::i32: return check_samples<std::int32_t>(frame, actual, expected, tolerance);
    case SampleType::f32: return check_samples<float>(frame, actual, expected, tolerance);
    default: internal_error("the benchmark cannot compare samples of this type");
  }
}

}  // namespace pf::bench
