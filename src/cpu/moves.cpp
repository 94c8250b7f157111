// Reads where a program's loads go, and copies pixels from there.
#include "cpu/moves.hpp"

#include <algorithm>
#include <cstring>

#include "base/arithmetic.hpp"

namespace pf::cpu {
namespace {

using ir::Op;

/// Pixel code may chain any number of additions.
constexpr int max_terms = 8;
/// Of the squares that are transposed, in pixels.
constexpr int square = 16;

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

int Walk::source_of(const device::Job& job, std::int64_t target) const {
  auto source = static_cast<std::uint32_t>(direction * target);
  for (const auto& [sign, number] : start)
    source += sign * (number.op == Op::uniform ? job.uniforms[number.imm] : number.imm);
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

void RowMove::run(const device::Job& job, Position at, std::span<std::byte* const> to, int pixels) const {
  if (!walks_) return shuffle_.run(job.inputs, at, 0, to, pixels);
  const auto& [column, row] = *walks_;
  const int left = column.source_of(job, column.direction > 0 ? at.x : at.x + pixels - 1);
  shuffle_.run(job.gathered, {left, row.source_of(job, at.y), at.image}, row.direction, to, pixels);
}

std::optional<Transposition> Transposition::of(const plan::Kernel& kernel) {
  const auto walks = walks_of(kernel.head, Op::y);
  if (!walks) return std::nullopt;
  Transposition transposition;
  transposition.walks_ = *walks;
  std::vector<std::pair<int, int>> samples;  // Their ports, and their places in those.
  for (int p = 0; p < count(kernel.gathered); ++p) {
    for (int s = 0; s < kernel.gathered[p].samples; ++s) samples.emplace_back(p, s);
  }
  for (auto id = kernel.head.outputs.begin(); const plan::Port& output : kernel.outputs) {
    if (kernel.head.code[*id].op != Op::load || output.pixel_bytes() > 4) return std::nullopt;
    const int port = samples[kernel.head.code[*id].imm].first;
    if (kernel.gathered[port].samples != output.samples ||
        kernel.gathered[port].sample_bytes != output.sample_bytes)
      return std::nullopt;
    for (int s = 0; s < output.samples; ++s) {
      const ir::Instruction& load = kernel.head.code[*id++];
      if (load.op != Op::load || samples[load.imm] != std::pair(port, s)) return std::nullopt;
    }
    transposition.sources_.push_back({port, output.pixel_bytes()});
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
    for (std::ptrdiff_t y = 0; y < tile.size.height; y += square) {
      for (std::ptrdiff_t x = 0; x < tile.size.width; x += square) {
        const auto width = static_cast<int>(std::min<std::int64_t>(tile.size.width - x, square));
        const auto height = static_cast<int>(std::min<std::int64_t>(tile.size.height - y, square));
        const std::byte* const corner = from + x * from_pitch + y * size;
        std::byte* const target = to + y * to_pitch + x * size;
        if (size == 1 && width == square && height == square) {
          loops_.transpose(corner, from_pitch, target, to_pitch);
        } else {
          singly.at(size - 1)(corner, from_pitch, target, to_pitch, width, height);
        }
      }
    }
  }
}

}  // namespace pf::cpu
