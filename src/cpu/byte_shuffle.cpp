// Covers the sources of each 16 output bytes with windows, and takes rows through those.
#include "cpu/byte_shuffle.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

/// In pixels, and so a whole number of windows in any port.
constexpr int group_pixels = 16;
constexpr int window_bytes = sizeof(Sixteen);
constexpr std::ptrdiff_t shuffled_bytes_ahead = 4096;

}  // namespace

std::optional<ByteShuffle> ByteShuffle::of(const ir::Program& program, ir::Op read,
                                           std::span<const plan::Port> inputs,
                                           std::span<const plan::Port> outputs, bool is_mirrored) {
  ByteShuffle shuffle;
  shuffle.is_mirrored_ = is_mirrored;
  std::vector<Source> samples;
  for (const plan::Port& port : inputs) {
    if (port.sample_bytes != 1) return std::nullopt;
    for (int s = 0; s < port.samples; ++s) samples.push_back({count(shuffle.input_bytes_), s});
    shuffle.input_bytes_.push_back(port.samples);
  }
  for (auto id = program.outputs.begin(); const plan::Port& port : outputs) {
    Output& output = shuffle.outputs_.emplace_back();
    while (count(output.samples) < port.samples) {
      const auto& [op, kind, operands, imm] = program.code[*id++];
      if (port.sample_bytes != 1 || (op != read && op != ir::Op::constant)) return std::nullopt;
      output.samples.push_back(op == read ? samples[imm] : Source{{}, static_cast<std::uint8_t>(imm)});
    }
    if (!shuffle.prepare(output)) return std::nullopt;
  }
  return shuffle;
}

bool ByteShuffle::prepare(Output& output) const {
  const int parts = output.how.parts = count(output.samples);
  std::optional<int> first_port;
  for (int s = 0; const auto& [port, offset] : output.samples) {
    if (!first_port) first_port = port;
    if (port && input_bytes_[*port] != input_bytes_[*first_port]) return false;
    output.is_copy = output.is_copy && port && port == first_port && offset == s;
    ++s;
  }
  if (first_port) output.input_bytes = input_bytes_[*first_port];
  output.is_copy = output.is_copy && !is_mirrored_ && output.input_bytes == parts;
  for (int part = 0; part < parts; ++part) {
    // A window that this part has no use for still has to lie somewhere.
    output.windows.at(part).fill({first_port});
    for (Sixteen& order : output.how.orders.at(part)) order.fill(WindowShuffle::nothing);
    if (!prepare_part(output, part)) return false;
  }
  return true;
}

bool ByteShuffle::prepare_part(Output& output, int part) const {
  std::vector<std::array<int, 3>> reads;  // The port, the offset there, and the byte that it makes.
  for (int i = 0; i < window_bytes; ++i) {
    const int pixel = (part * window_bytes + i) / output.how.parts;
    const auto [port, offset] = output.samples[(part * window_bytes + i) % output.how.parts];
    const int source = is_mirrored_ ? group_pixels - 1 - pixel : pixel;
    port ? reads.push_back({*port, source * output.input_bytes + offset, i})
         : void(output.how.constants.at(part).at(i) = offset);
  }
  std::ranges::sort(reads);
  auto& windows = output.windows.at(part);
  for (int w = -1; const auto [port, offset, i] : reads) {
    if (w < 0 || windows.at(w).port != port || offset >= windows.at(w).offset + window_bytes) {
      if (++w == WindowShuffle::max_windows) return false;
      windows.at(w) = {port, std::min(offset, group_pixels * output.input_bytes - window_bytes)};
    }
    output.how.orders.at(part).at(w).at(i) = offset - windows.at(w).offset;
    output.how.windows = std::max(output.how.windows, w + 1);
  }
  return true;
}

void ByteShuffle::run(std::span<const device::Plane> from, Position at, int row_step,
                      std::span<const device::Plane> to, Extent size) const {
  const auto pitch_of = [&](const Source& source) { return row_step * from[source.port.value_or(0)].pitch; };
  const auto address = [&](const Source& source, std::ptrdiff_t pixel) {
    const int port = source.port.value_or(0);
    return from[port].row(at.image, at.y) + (at.x + pixel) * input_bytes_[port] + source.offset;
  };
  const auto [width, height] = size;
  for (auto plane = to.begin(); const auto& [samples, input_bytes, is_copy, how, windows] : outputs_) {
    const device::Plane& target = *plane++;
    const std::ptrdiff_t pixel_bytes = count(samples);
    if (is_copy) {
      for (int y = 0; y < height; ++y)
        std::memcpy(target.row(0, y), address(samples[0], 0) + y * pitch_of(samples[0]), width * pixel_bytes);
      continue;
    }
    WindowShuffle::Rows rows;
    rows.groups = static_cast<int>(width / group_pixels);
    for (int part = 0; part < how.parts && rows.groups > 0; ++part) {
      for (int w = 0; w < how.windows; ++w) {
        rows.windows[part][w] = address(windows[part][w], is_mirrored_ ? width - group_pixels : 0);
        rows.pitches[part][w] = pitch_of(windows[part][w]);
      }
    }
    rows.step = std::ptrdiff_t{is_mirrored_ ? -group_pixels : group_pixels} * input_bytes;
    rows.ahead = row_step != 0 && how.windows > 0 ? pitch_of(windows[0][0]) : shuffled_bytes_ahead;
    rows.to = target.data;
    rows.to_pitch = target.pitch;
    rows.height = height;
    if (rows.groups > 0) loops_.shuffle(how, rows);

    for (std::ptrdiff_t x = width - width % group_pixels; x < width; ++x) {
      for (std::ptrdiff_t s = 0; s < pixel_bytes; ++s) {
        const auto constant = static_cast<std::byte>(samples[s].offset);
        const std::byte* const source =
            samples[s].port ? address(samples[s], is_mirrored_ ? width - 1 - x : x) : &constant;
        const std::ptrdiff_t pitch = samples[s].port ? pitch_of(samples[s]) : 0;
        std::byte* const column = target.data + x * pixel_bytes + s;
        for (std::ptrdiff_t y = 0, to_pitch = target.pitch; y < height; ++y)
          column[y * to_pitch] = source[y * pitch];
      }
    }
  }
}

}  // namespace pf::cpu
