// Lays out and compares buffers on the host.
#include "frames.hpp"

#include <algorithm>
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

/// The standard's distributions differ between libraries; this does not.
int between(std::mt19937& random, int least, int most) {
  return least + static_cast<int>(random() % (most - least + 1));
}

/// Boxes of 32 to 400 pixels a side, anywhere in the frame.
std::vector<Frame> boxes_in(const Frame& frame, int boxes) {
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is to see the same list.
  std::vector<Frame> list(boxes, frame);
  for (Frame& box : list) {
    box.shape.width = between(random, 32, 400);
    box.shape.height = between(random, 32, 400);
    box.offset += between(random, 0, frame.shape.height - box.shape.height) * frame.pitch;
    box.offset += between(random, 0, frame.shape.width - box.shape.width) * frame.shape.format.pixel_bytes();
  }
  return list;
}

/// Dense images from 640x480 up to `largest`, placed one after another as an allocator would.
std::vector<Frame> images_up_to(const Shape& largest, int images) {
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): every run is to see the same list.
  std::vector<Frame> list(images, {largest});
  for (int end = 0; Frame & image : list) {
    image.shape.height = between(random, 480, largest.height);
    image.shape.width =
        between(random, image.shape.height * 4 / 3, image.shape.height * largest.width / largest.height);
    image.pitch = image.row_bytes();
    image.offset = round_up(end, buffer_alignment);
    end = static_cast<int>(image.buffer_bytes());
  }
  return list;
}

Frame plain_bytes(std::size_t bytes) {
  return {{static_cast<int>(bytes), 1, Format::gray8}, static_cast<int>(bytes)};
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

/// A finite f16, in the codes that it had before it was normalised.
struct TensorSample {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = static_cast<int>(bits >> 10U & 31U);
    const unsigned fraction = bits & 1023U;
    const double size =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return (bits >> 15U == 0 ? size : -size) * 255 * tensor_deviation[0];
  }
};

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
  for (int y = 0; y < frame.rows(); ++y) {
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

int Frame::rows() const { return shape.width == 0 ? 0 : static_cast<int>(dense_bytes(shape) / row_bytes()); }

std::size_t Frames::bytes_moved() const {
  std::size_t listed = 0;
  for (const Frame& image : list) listed += dense_bytes(image.shape);
  // Boxes that overlap are read from memory once.
  const std::size_t read = list.empty() ? dense_bytes(in.shape) : std::min(listed, dense_bytes(in.shape));
  return read + dense_bytes(out.shape);
}

Frames frames_of(const Workload& row, const Pipeline& pipeline) {
  Shape output = pipeline.output_shape(row.input, {.params = row.params});
  output.format = row.output;
  if (row.list > 0) output.batch = row.list;
  Frames frames{place(row.input, row.placement, 0, input_skew),
                place(output, row.placement, row.output_padding, output_skew),
                row.placement == Placement::in_place};
  frames.params = row.params;
  if (row.job == Job::crops) frames.list = boxes_in(frames.in, row.list);
  if (row.job == Job::mixed_batch) {
    frames.list = images_up_to(row.input, row.list);
    frames.in = plain_bytes(frames.list.back().buffer_bytes());
  }
  return frames;
}

Frames frames_of_copy(const Frames& job) {
  const Frame frame = plain_bytes(job.bytes_moved() / 2);
  return {frame, frame};
}

void check_result(const Frame& frame, const Bytes& actual, const Bytes& expected, Tolerance tolerance) {
  if (tolerance.worst == 0) return check_bits(frame, actual, expected);
  switch (frame.shape.format.type) {
    case SampleType::u8: return check_samples<std::uint8_t>(frame, actual, expected, tolerance);
    case SampleType::i32: return check_samples<std::int32_t>(frame, actual, expected, tolerance);
    case SampleType::f16: return check_samples<TensorSample>(frame, actual, expected, tolerance);
    case SampleType::f32: return check_samples<float>(frame, actual, expected, tolerance);
    default: internal_error("the benchmark cannot compare samples of this type");
  }
}

}  // namespace pf::bench
