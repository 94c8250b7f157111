// Runs a bilinear resize from bytes to bytes of the same layout. Its program blends along two source rows for
// each pixel; here each source row is blended along once, for all the output rows that read it.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/axis_values.hpp"
#include "cpu/bilinear_loops.hpp"
#include "cpu/executables.hpp"
#include "cpu/halving.hpp"
#include "cpu/pattern.hpp"
#include "cpu/recent_tables.hpp"

namespace pf::cpu {
namespace {

using device::Job;
using ir::Op;

/// Of a tile's row. Its tables and lines then stay in L1, or nearly.
constexpr int max_blended_samples = 2048;
/// A table's offsets are ints.
constexpr int max_blended_column = 1 << 28;

/// What jobs share.
struct BilinearCode {
  static constexpr int before = 0, after = 1, fraction = 2;  ///< The values of each axis.

  int pixel_bytes;  ///< Of every port.
  Code columns, rows;
};

/// Its pattern is the program that ops/resize_sampling.cpp traces, as the plan leaves it.
std::optional<BilinearCode> bilinear_of(const plan::Kernel& kernel) {
  if (!gathers_like_ports_of_bytes(kernel)) return std::nullopt;
  Pattern p;
  const std::array x{p.any(), p.any(), p.any()};
  const std::array y{p.any(), p.any(), p.any()};
  std::vector<Pattern::Node> outputs;
  for (int s = 0; s < count(kernel.head.outputs); ++s) {
    const auto across = [&](Pattern::Node row) {
      const auto at = [&](Pattern::Node column) { return p(Op::to_float, {p(Op::load, {column, row}, s)}); };
      return p.lerp(at(x[0]), at(x[1]), x[2]);
    };
    outputs.push_back(p(Op::round_code, {p.lerp(across(y[0]), across(y[1]), y[2])}, UINT8_MAX));
  }
  const std::optional<Match> match = p.match(outputs, kernel.head);
  if (!match) return std::nullopt;

  const std::vector columns(match->values.begin(), match->values.begin() + x.size());
  const std::vector rows(match->values.begin() + x.size(), match->values.end());
  const Dependences dependences(kernel.head);
  for (int v = 0; v < count(x); ++v) {
    if (!dependences.is_of_column(columns[v]) || !dependences.is_of_row(rows[v]) ||
        dependences.follows_load(columns[v]) || dependences.follows_load(rows[v]))
      return std::nullopt;
  }
  return BilinearCode{kernel.outputs[0].samples, assemble_axis(kernel, columns), assemble_axis(kernel, rows)};
}

/// The loop clamps nothing.
bool suits_loop(std::span<const std::int32_t> fractions) {
  return std::ranges::all_of(fractions, [](std::int32_t bits) {
    return std::bit_cast<float>(bits) >= 0 && std::bit_cast<float>(bits) <= 1;
  });
}

/// Whether each output lies midway between the two sources that follow those of the last.
bool halves(const AxisValues& axis) {
  const int first = axis[BilinearCode::before][0];
  for (int i = 0; i < count(axis[BilinearCode::before]); ++i) {
    if (axis[BilinearCode::before][i] - first != 2 * std::int64_t{i} ||
        axis[BilinearCode::after][i] - 1 != axis[BilinearCode::before][i] ||
        std::bit_cast<float>(axis[BilinearCode::fraction][i]) != 0.5F)
      return false;
  }
  return true;
}

/// What a job's threads share.
struct BilinearTables {
  /// Nothing unless the job suits the loop.
  static std::optional<BilinearTables> of(const BilinearCode& code, const Job& job) {
    const device::Box box = job.box();
    if (box.right > max_blended_column) return std::nullopt;
    const AxisValues columns(code.columns, job, 0, box.left, box.width());
    AxisValues rows(code.rows, job, 0, box.top, box.height());
    if (!suits_loop(columns[BilinearCode::fraction]) || !suits_loop(rows[BilinearCode::fraction]))
      return std::nullopt;

    const int size = code.pixel_bytes;
    std::vector<BytePair> pairs(round_up(box.width() * size, block));
    Words fractions;
    std::fill_n(fractions.reserve(count(pairs)), pairs.size(), 0);
    int sample = 0;
    for (int x = 0; x < box.width(); ++x) {
      const int before = columns[BilinearCode::before][x];
      const int after = columns[BilinearCode::after][x];
      if (std::max(before, after) > max_blended_column) return std::nullopt;
      for (int c = 0; c < size; ++c, ++sample) {
        pairs[sample] = {before * size + c, after * size + c};
        fractions.data()[sample] = columns[BilinearCode::fraction][x];
      }
    }
    std::fill(pairs.begin() + sample, pairs.end(), pairs[sample - 1]);
    std::optional<ByteWindows> windows = ByteWindows::of(pairs);
    if (!windows) return std::nullopt;
    const Position first{columns[BilinearCode::before][0], rows[BilinearCode::before][0]};
    const auto halves_from = halves(columns) && halves(rows) ? std::optional(first) : std::nullopt;
    return BilinearTables{*std::move(windows), std::move(fractions), std::move(rows), halves_from};
  }

  ByteWindows windows;
  Words fractions;
  AxisValues rows;
  std::optional<Position> halves_from;  ///< Where the source starts, if each result is a mean of 2x2 pixels.
};

class Bilinear final : public Tiled {
 public:
  Bilinear(BilinearCode code, const plan::Kernel& kernel)
      : code_(std::move(code)), general_(load_pointwise(kernel)) {}

  void run(const Job& job) const override {
    const auto kept = tables_.get(job, [&] { return BilinearTables::of(code_, job); });
    const std::optional<BilinearTables>& tables = *kept;
    if (!tables) return general_->run(job);
    if (tables->halves_from) {
      for (int p = 0; p < count(job.outputs); ++p)
        halve(job, job.gathered[p], *tables->halves_from, job.outputs[p], code_.pixel_bytes);
      return;
    }
    const Tiling tiling = tiling_of(job);
    run_workers(tiling, [&](TileQueue& queue) {
      const std::ptrdiff_t length = round_up(tiling.tile.width * code_.pixel_bytes, block);
      Words lines;
      lines.reserve(2 * length);
      while (const std::optional<Tile> tile = queue.next()) {
        if (job.interruption != nullptr) job.interruption->poll();
        for (int p = 0; p < count(job.outputs); ++p)
          run_plane(job, *tables, *tile, p, {lines.data(), lines.data() + length});
      }
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    const std::optional<BilinearTables> tables = BilinearTables::of(code_, job);
    if (!tables) return general_->describe(job);
    if (tables->halves_from) return {cpu::describe(tiling_of(job)), "means of 2x2 pixels"};
    return {cpu::describe(tiling_of(job)), "blends each source row once, from bytes to bytes"};
  }

 private:
  void run_plane(const Job& job, const BilinearTables& tables, const Tile& tile, int port,
                 std::array<std::int32_t*, 2> lines) const {
    const auto [left, top, image] = tile.corner;
    const device::Plane& source = job.gathered[port];
    const std::ptrdiff_t first_sample = (left - job.box().left) * code_.pixel_bytes;
    const auto of_rows = [&](int value) { return tables.rows[value].subspan(top - job.box().top); };
    const std::span uppers = of_rows(BilinearCode::before);
    const std::span lowers = of_rows(BilinearCode::after);
    const std::span fractions = of_rows(BilinearCode::fraction);
    for (int y = 0; y < tile.size.height; ++y) {
      std::array<const std::byte*, 2> rows{source.row(image, uppers[y]), source.row(image, lowers[y])};
      if (y > 0 && uppers[y] == uppers[y - 1] && lowers[y] == lowers[y - 1]) {
        rows = {};
      } else if (y > 0 && uppers[y] == lowers[y - 1]) {
        rows[0] = nullptr;
        std::swap(lines[0], lines[1]);
      }
      const int step = lowers[std::min(y + 1, count(lowers) - 1)] - lowers[y];
      loop_({tables.windows.at(first_sample), tables.fractions.data() + first_sample, rows, lines,
             std::bit_cast<float>(fractions[y]), std::max(step, 1) * source.pitch,
             job.outputs[port].row(image, top + y) + left * code_.pixel_bytes,
             static_cast<int>(tile.size.width) * code_.pixel_bytes});
    }
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const Extent largest{round_up(max_blended_samples / code_.pixel_bytes, block), max_columns};
    const double cost = 14.0 * code_.pixel_bytes * count(job.outputs);
    return make_tiling(tile_of(job.box()), job.batch, largest, cost, job.threads);
  }

  BilinearCode code_;
  std::unique_ptr<device::Executable> general_;
  RecentTables<std::optional<BilinearTables>> tables_;
  BilinearLoop loop_ = bilinear_loop();
};

}  // namespace

std::unique_ptr<device::Executable> load_bilinear(const plan::Kernel& kernel) {
  std::optional<BilinearCode> code = bilinear_of(kernel);
  return code ? std::make_unique<Bilinear>(*std::move(code), kernel) : nullptr;
}

}  // namespace pf::cpu
