// Runs a kernel that takes whole pixels from a row that follows from y, at columns that follow from x: a pad,
// or a resize to the nearest pixel. A row of the output is then a few copies and shuffles.
#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/interruption.hpp"
#include "cpu/axis_values.hpp"
#include "cpu/executables.hpp"
#include "cpu/moves.hpp"
#include "cpu/picking.hpp"
#include "cpu/term.hpp"
#include "ir/evaluate.hpp"

namespace pf::cpu {
namespace {

using device::Job;
using ir::Op;

/// What a sample of the outputs is made of.
struct MovedSample {
  Term load;
  std::optional<Term> is_inside{};  ///< Where it does not hold, the sample is the fill's code.
  Term fill{};
};

std::optional<MovedSample> moved_sample(Term output, int sample_bytes) {
  if (output.is(Op::load)) return MovedSample{output};
  if (sample_bytes != 1 || !output.is(Op::round_code, UINT8_MAX)) return std::nullopt;
  const Term choice = output[0];
  if (!choice.is(Op::select) || !choice[1].is(Op::to_float) || !choice[1][0].is(Op::load) ||
      !choice[2].is_number())
    return std::nullopt;
  return MovedSample{choice[1][0], choice[0], choice[2]};
}

/// What jobs share.
struct AxisMoveCode {
  /// The values of each axis. One that is nowhere outside lacks the second.
  static constexpr int source = 0, is_inside = 1;

  std::vector<int> ports;              ///< For each output, the gathered one that it copies.
  plan::Port port;                     ///< All are like this.
  std::vector<ir::Instruction> fills;  ///< For each sample of the outputs, or for none.
  Code columns, rows;
};

std::optional<AxisMoveCode> axis_move_of(const plan::Kernel& kernel) {
  const plan::Port& port = kernel.outputs[0];
  std::vector<MovedSample> samples;
  std::vector<ir::Id> loads;
  for (const ir::Id output : kernel.head.outputs) {
    const std::optional<MovedSample> sample = moved_sample({&kernel.head, output}, port.sample_bytes);
    if (!sample) return std::nullopt;
    const MovedSample& first = samples.empty() ? *sample : samples[0];
    if (sample->is_inside != first.is_inside || sample->load[0] != first.load[0] ||
        sample->load[1] != first.load[1])
      return std::nullopt;
    loads.push_back(samples.emplace_back(*sample).load.id);
  }
  std::optional<std::vector<int>> ports = ports_of_whole_pixels(kernel, loads);
  const auto is_alike = [&](const plan::Port& other) { return are_alike(other, port); };
  if (!ports || !std::ranges::all_of(kernel.outputs, is_alike)) return std::nullopt;

  const Dependences dependences(kernel.head);
  std::vector columns{samples[0].load[0].id};
  std::vector rows{samples[0].load[1].id};
  std::vector<ir::Instruction> fills;
  if (const std::optional<Term> test = samples[0].is_inside) {
    for (const Term part : test->is(Op::bit_and) ? std::vector{(*test)[0], (*test)[1]} : std::vector{*test})
      (dependences.is_of_column(part.id) ? columns : rows).push_back(part.id);
    for (const MovedSample& sample : samples) fills.push_back(sample.fill.instruction());
  }
  if (count(columns) > 2 || count(rows) > 2 || !dependences.is_of_column(columns[0]) ||
      !dependences.is_of_row(rows[0]) || !dependences.is_of_row(rows.back()))
    return std::nullopt;
  return AxisMoveCode{*std::move(ports), port, fills, assemble_axis(kernel, columns),
                      assemble_axis(kernel, rows)};
}

class AxisMoveWorker {
 public:
  AxisMoveWorker(const AxisMoveCode& code, const Job& job, int tile_width)
      : code_(code), job_(job), size_(code.port.pixel_bytes()), row_bytes_(tile_width * size_) {
    picked_.resize(row_bytes_ + sizeof(Picking::Shuffle::order));
    if (!code.fills.empty()) make_fills();
  }

  void run(const Tile& tile) {
    if (job_.interruption != nullptr) job_.interruption->poll();
    const auto [left, top, image] = tile.corner;
    // Columns may come from a table, of which each image may have its own.
    if (const std::pair key(left, image); std::exchange(covered_, key) != key) cover(tile);
    const AxisValues rows(code_.rows, job_, image, top, tile.size.height);
    const bool has_outside = count(code_.rows.outputs) > AxisMoveCode::is_inside;
    for (int p = 0; p < count(code_.ports); ++p) {
      const std::byte* const fill = fills_.empty() ? nullptr : &fills_[p * row_bytes_];
      std::optional<int> last;
      for (int y = 0; y < tile.size.height; ++y) {
        std::byte* const to = job_.outputs[p].row(image, top + y) + left * size_;
        if (fill != nullptr && has_outside && rows[AxisMoveCode::is_inside][y] == 0) {
          std::memcpy(to, fill, tile.size.width * size_);
        } else {
          const int source = rows[AxisMoveCode::source][y];
          make_row(job_.gathered[code_.ports[p]].row(image, source), fill, to,
                   std::exchange(last, source) != source);
        }
      }
    }
  }

 private:
  /// A part of a row, in bytes.
  struct Segment {
    enum class Kind : std::uint8_t { filled, copied, picked };

    Kind kind;
    std::ptrdiff_t to, bytes;
    std::ptrdiff_t from;  ///< If it is copied.
    Picking picking{};
  };

  void make_fills() {
    fills_.resize(code_.ports.size() * row_bytes_);
    for (int s = 0; s < count(code_.fills); ++s) {
      const std::uint32_t number = bits_of(code_.fills[s], job_.uniforms);
      fills_[s / size_ * row_bytes_ + s % size_] =
          static_cast<std::byte>(ir::evaluate(Op::round_code, ir::Kind::f32, {number}, UINT8_MAX));
    }
    for (std::byte* row = fills_.data(); row != fills_.data() + fills_.size(); row += row_bytes_) {
      for (std::ptrdiff_t done = size_; done < row_bytes_; done *= 2)
        std::memcpy(row + done, row, std::min(done, row_bytes_ - done));
    }
  }

  void cover(const Tile& tile) {
    using enum Segment::Kind;
    const auto width = static_cast<int>(tile.size.width);
    const AxisValues values(code_.columns, job_, tile.corner.image, static_cast<int>(tile.corner.x), width);
    const std::span columns = values[AxisMoveCode::source];
    const bool has_outside = count(code_.columns.outputs) > AxisMoveCode::is_inside;
    const auto is_outside = [&](int x) { return has_outside && values[AxisMoveCode::is_inside][x] == 0; };
    segments_.clear();
    for (int x = 0, end = 1; x < width; x = end++) {
      while (end < width && !is_outside(x) && !is_outside(end) && columns[end] == columns[end - 1] + 1) ++end;
      const std::ptrdiff_t bytes = (end - x) * size_;
      const Segment::Kind kind = is_outside(x) ? filled : (bytes >= least_copied_bytes ? copied : picked);
      if (kind == copied || segments_.empty() || segments_.back().kind != kind)
        segments_.push_back({kind, x * size_, 0, columns[x] * size_});
      segments_.back().bytes += bytes;
    }
    for (auto& [kind, to, bytes, from, picking] : segments_) {
      if (kind == picked) plan_picking(picking, columns.subspan(to / size_, bytes / size_), size_);
    }
  }

  /// Shuffles write past their pixels, so they go from left to right through a buffer. That then serves the
  /// further rows with the same source.
  void make_row(const std::byte* source, const std::byte* fill, std::byte* row, bool is_new) {
    using enum Segment::Kind;
    for (const auto& [kind, to, bytes, from, picking] : segments_) {
      if (kind == picked && is_new) pick_(picking, source, &picked_[to]);
      std::memcpy(row + to, kind == filled ? fill : (kind == copied ? source + from : &picked_[to]), bytes);
    }
  }

  const AxisMoveCode& code_;
  const Job& job_;
  std::ptrdiff_t size_, row_bytes_;  // Of a pixel, and of a tile.
  std::vector<std::byte> fills_;     // A row for each output.
  std::vector<std::byte> picked_;
  std::optional<std::pair<std::int64_t, int>> covered_;  // The first column and the image of the segments.
  std::vector<Segment> segments_;
  PickLoop pick_ = pick_pixels_loop();
};

class AxisMove final : public Tiled {
 public:
  explicit AxisMove(AxisMoveCode code) : code_(std::move(code)) {}

  void run(const Job& job) const override {
    const Tiling tiling = tiling_of(job);
    run_workers(tiling, [&](TileQueue& queue) {
      AxisMoveWorker worker(code_, job, static_cast<int>(tiling.tile.width));
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job)), "picks whole pixels from rows"};
  }

 private:
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const double cost = 3.0 * code_.port.pixel_bytes() * count(code_.ports);
    return make_tiling(tile_of(job.box()), job.batch, {max_columns, max_columns}, cost, job.threads);
  }

  AxisMoveCode code_;
};

}  // namespace

std::unique_ptr<device::Executable> load_axis_move(const plan::Kernel& kernel) {
  std::optional<AxisMoveCode> code = axis_move_of(kernel);
  return code ? std::make_unique<AxisMove>(*std::move(code)) : nullptr;
}

}  // namespace pf::cpu
