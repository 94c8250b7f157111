// Makes noise, and a picture.
#include "inputs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <random>

#include "base/formats.hpp"

namespace pf::bench {
namespace {

/// Random data repeats after so many words. A prime is a multiple of no pitch.
constexpr int noise_period = 1'000'003;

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

/// Rows of interleaved 8-bit channels.
struct Plane {
  std::byte* data;
  int width, height, channels;
};

/// Turns noise into broad waves, finer ones and a grain, which together stay within 104 codes of the middle
/// at a contrast of 1. Each channel and each `phase` looks different.
void paint(const Plane& plane, int phase, double contrast) {
  const int samples = plane.width * plane.channels;
  const auto wave = [&](int at, int channel) {
    return contrast * (35 * std::sin(at / (130.0 + 23 * channel) + phase + 2 * channel) +
                       15 * std::sin(at / (17.0 + 2 * channel) + 3 * phase));
  };
  std::vector<double> across(samples);
  for (int i = 0; i < samples; ++i) across[i] = wave(i / plane.channels, i % plane.channels);
  std::byte* sample = plane.data;
  for (int y = 0; y < plane.height; ++y) {
    for (int c = 0; c < plane.channels; ++c) {
      const double level = 128 + wave(y + 300, c + 3);
      for (int i = c; i < samples; i += plane.channels) {
        const double grain = contrast * (std::to_integer<int>(sample[i]) - 127.5) / 32;
        sample[i] = static_cast<std::byte>(static_cast<int>(level + across[i] + grain));
      }
    }
    sample += samples;
  }
}

/// Each image of a dense batch of rgb24 or nv12.
void paint(Bytes& buffer, const Frame& frame, int phase) {
  const auto [width, height, format, batch] = frame.shape;
  const std::ptrdiff_t pixels = std::ptrdiff_t{width} * height;
  const std::ptrdiff_t image_bytes = std::ptrdiff_t{frame.pitch} * frame.rows() / batch;
  for (int i = 0; i < batch; ++i) {
    std::byte* const image = buffer.data() + frame.offset + i * image_bytes;
    if (format == Format::rgb24) {
      paint({image, width, height, 3}, phase + i, 1);
    } else {
      paint({image, width, height, 1}, phase + i, 1);
      paint({image + pixels, width / 2, height / 2, 2}, phase + i + 1, 0.4);
    }
  }
}

}  // namespace

Bytes random_buffer(const Frame& frame) {
  const std::vector<std::uint32_t> words = noise(frame.shape.format.type);
  const std::size_t period = words.size() * sizeof(words[0]);
  Bytes buffer(frame.buffer_bytes());
  for (std::size_t at = frame.offset % sample_bytes(frame.shape.format); at < buffer.size(); at += period) {
    std::memcpy(&buffer[at], words.data(), std::min(period, buffer.size() - at));
  }
  return buffer;
}

Bytes input_buffer(const Workload& row, const Frames& frames) {
  Bytes buffer = random_buffer(frames.in);
  if (row.content == Content::noise) return buffer;
  const std::vector<Frame> images = row.job == Job::mixed_batch ? frames.list : std::vector{frames.in};
  for (int phase = 0; const Frame& image : images) paint(buffer, image, phase++);
  return buffer;
}

}  // namespace pf::bench
