// Reads where a program's loads go, and copies pixels from there.
#include "cpu/moves.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"
#include "cpu/executables.hpp"
#include "cpu/term.hpp"

namespace pf::cpu {
namespace {

using ir::Op;

/// Pixel code may chain any number of additions.
constexpr int max_terms = 8;

std::optional<Walk> walk_of(const ir::Program& program, ir::Id id) {
  const auto is_fixed = [&](ir::Id i) {
    return program.code[i].op == Op::constant || program.code[i].op == Op::uniform;
  };
  for (Walk walk; count(walk.start) < max_terms;) {
    const auto& [op, kind, operands, imm] = program.code[id];
    if (op == Op::x || op == Op::y) return Walk{op, walk.direction, walk.start};
    if ((op != Op::add && op != Op::sub) || std::ranges::none_of(operands, is_fixed)) break;
    const std::array signs{walk.direction, op == Op::add ? walk.direction : -walk.direction};
    const int fixed = is_fixed(operands[1]) ? 1 : 0;
    walk.start.push_back({signs.at(fixed), program.code[operands[fixed]]});
    walk.direction = signs.at(1 - fixed);
    id = operands[1 - fixed];
  }
  return std::nullopt;
}

/// Nothing unless all loads are at one place, whose column follows `along` and whose row the other position.
std::optional<std::array<Walk, 2>> walks_of(const ir::Program& program, Op along) {
  const auto first = std::ranges::find(program.code, Op::load, &ir::Instruction::op);
  const auto is_other = [&](const ir::Instruction& instruction) {
    return is_control(instruction.op) ||
           (instruction.op == Op::load && instruction.operands != first->operands);
  };
  if (first == program.code.end() || std::ranges::any_of(program.code, is_other)) return std::nullopt;
  const std::optional<Walk> column = walk_of(program, first->operands[0]);
  const std::optional<Walk> row = walk_of(program, first->operands[1]);
  if (!column || !row || column->position != along || row->position == along) return std::nullopt;
  return std::array{*column, *row};
}

/// Pixel x of row y comes from pixel y of row x.
template <std::ptrdiff_t size>
void transpose_singly(const std::byte* from, std::ptrdiff_t from_pitch, std::byte* to,
                      std::ptrdiff_t to_pitch, int width, int height) {
  for (std::ptrdiff_t y = 0; y < height; ++y) {
#pragma GCC unroll 4
    for (std::ptrdiff_t x = 0; x < width; ++x)
      std::memcpy(to + y * to_pitch + x * size, from + x * from_pitch + y * size, size);
  }
}

}  // namespace

std::optional<std::vector<int>> ports_of_whole_pixels(const plan::Kernel& kernel,
                                                      std::span<const ir::Id> loads) {
  std::vector<int> ports;
  for (auto id = loads.begin(); const plan::Port& output : kernel.outputs) {
    for (int s = 0; s < output.samples; ++s) {
      const ir::Instruction& load = kernel.head.code[*id++];
      if (load.op != Op::load) return std::nullopt;
      const auto [port, sample] = locate_sample(kernel.gathered, load.imm);
      if (s == 0) ports.push_back(port);
      if (port != ports.back() || sample != s) return std::nullopt;
    }
    if (!are_alike(kernel.gathered[ports.back()], output)) return std::nullopt;
  }
  return ports;
}

int Walk::source_of(const device::Job& job, std::int64_t target) const {
  auto source = static_cast<std::uint32_t>(direction * target);
  for (const auto& [sign, number] : start) source += sign * bits_of(number, job.uniforms);
  return static_cast<int>(source);
}

std::optional<RowMove> RowMove::of(const plan::Kernel& kernel) {
  if (std::ranges::any_of(kernel.head.code, ir::is_control, &ir::Instruction::op)) return std::nullopt;
  RowMove move;
  const auto& walks = move.walks_ = walks_of(kernel.head, Op::x);
  std::optional<ByteShuffle> shuffle =
      walks ? ByteShuffle::of(kernel.head, Op::load, kernel.gathered, kernel.outputs,
                              walks->at(0).direction < 0)
            : ByteShuffle::of(kernel.head, Op::input, kernel.inputs, kernel.outputs);
  if (!shuffle) return std::nullopt;
  move.shuffle_ = *std::move(shuffle);
  return move;
}

void RowMove::run(const device::Job& job, const Tile& tile, std::span<const device::Plane> to) const {
  const auto& [at, size] = tile;
  if (!walks_) return shuffle_.run(job.inputs, at, size.height > 1 ? 1 : 0, to, size);
  const auto& [column, row] = *walks_;
  const int left = column.source_of(job, column.direction > 0 ? at.x : at.x + size.width - 1);
  shuffle_.run(job.gathered, {left, row.source_of(job, at.y), at.image}, row.direction, to, size);
}

std::optional<Transposition> Transposition::of(const plan::Kernel& kernel) {
  const auto walks = walks_of(kernel.head, Op::y);
  if (!walks) return std::nullopt;
  const std::optional<std::vector<int>> ports = ports_of_whole_pixels(kernel, kernel.head.outputs);
  if (!ports) return std::nullopt;
  Transposition transposition;
  transposition.walks_ = *walks;
  for (const int port : *ports) {
    if (kernel.gathered[port].pixel_bytes() > 4) return std::nullopt;
    transposition.sources_.push_back({port, kernel.gathered[port].pixel_bytes()});
  }
  return transposition;
}

void Transposition::run(const device::Job& job, const Tile& tile) const {
  constexpr std::array singly{transpose_singly<1>, transpose_singly<2>, transpose_singly<3>,
                              transpose_singly<4>};
  const auto& [column, row] = walks_;
  const auto [left, top, image] = tile.corner;
  // The output's rows go in the order of the source's columns.
  const int first_y = column.direction > 0 ? top : top + tile.size.height - 1;
  for (int p = 0; p < count(sources_); ++p) {
    const std::ptrdiff_t size = sources_[p].pixel_bytes;
    const device::Plane& source = job.gathered[sources_[p].port];
    const std::ptrdiff_t from_pitch = row.direction * source.pitch;
    const std::ptrdiff_t to_pitch = column.direction * job.outputs[p].pitch;
    const std::byte* const from =
        source.row(image, row.source_of(job, left)) + column.source_of(job, first_y) * size;
    std::byte* const to = job.outputs[p].row(image, first_y) + left * size;
    for (std::ptrdiff_t y = 0; y < tile.size.height; y += square_side) {
      for (std::ptrdiff_t x = 0; x < tile.size.width; x += square_side) {
        const auto width = static_cast<int>(std::min<std::int64_t>(tile.size.width - x, square_side));
        const auto height = static_cast<int>(std::min<std::int64_t>(tile.size.height - y, square_side));
        const std::byte* const corner = from + x * from_pitch + y * size;
        std::byte* const target = to + y * to_pitch + x * size;
        // No hardware foresees so many rows at once, each of which is left again after a line or two.
        for (std::ptrdiff_t i = 0; i < square_side && y * size % line_bytes < square_side * size; ++i)
          prefetch(corner + i * from_pitch, 2 * line_bytes);
        for (std::ptrdiff_t i = 0; i < square_side && x * size % line_bytes < square_side * size; ++i)
          prefetch(target + i * to_pitch, 2 * line_bytes);
        if (width == square_side && height == square_side) {
          loops_.transpose.at(size - 1)(corner, from_pitch, target, to_pitch);
        } else {
          singly.at(size - 1)(corner, from_pitch, target, to_pitch, width, height);
        }
      }
    }
  }
}

}  // namespace pf::cpu
