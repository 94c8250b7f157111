// Runs a filter of a few f32 taps from bytes to bytes of the same layout, without splitting the channels.
// Each output row is summed down from the source's own rows into a line, which gets its borders and is summed
// along.
#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "base/arithmetic.hpp"
#include "base/float_mode.hpp"
#include "base/interruption.hpp"
#include "cpu/band.hpp"
#include "cpu/executables.hpp"
#include "cpu/picking.hpp"
#include "cpu/term.hpp"
#include "cpu/whole_taps.hpp"

namespace pf::cpu {
namespace {

using device::Job;

/// Each tap down converts its bytes again, which with more taps costs more than a ring of floats.
constexpr int max_byte_taps = 9;
/// Under a step, sums along are made for every column, and most are dropped. That pays only in 16 bits.
constexpr int max_byte_step = 2;
/// Of a tile's line, which stays in L1 with the source's rows.
constexpr int line_bytes_of_sums = 12 << 10;

/// The input that a value is that op of, or `unused`.
int input_under(Term value, ir::Op op, std::uint32_t imm) {
  return value.is(op, imm) && value[0].is(ir::Op::input) ? static_cast<int>(value[0].imm()) : unused;
}

template <class Sum>
struct ShortSums {
  std::span<const Sum> across, down;
  Division division;
  ShortSumLoops<Sum> loops;
};

template <class Sum>
class ByteFilterWorker {
 public:
  ByteFilterWorker(const plan::Filter& filter, const ShortSums<Sum>& sums, const Job& job, int size,
                   int width)
      : x_(filter.x),
        y_(filter.y),
        sums_(sums),
        job_(job),
        size_(size),
        line_(1,
              ((band_alignment + columns_under(x_, width)) * size + spare_sums) * int{sizeof(Sum)} / 4 + 1) {
    for (int k = 0; k < x_.count; ++k) {
      if (counts(sums.across[k])) across_.push_back({k * size_, sums.across[k]});
    }
    if (x_.step > 1) unpicked_.resize(size_ * width * (x_.step + 1) + sizeof(Picking::Shuffle::order));
  }

  void run(const Tile& tile) {
    const auto [left, top, image] = tile.corner;
    const auto width = static_cast<int>(tile.size.width);
    band_ = band_under(x_, static_cast<int>(left), width, job_.source.width);
    if (x_.step > 1) {
      std::vector<std::int32_t> columns(width);
      for (int x = 0; x < width; ++x) columns[x] = x * x_.step;
      plan_picking(picking_, columns, size_);
    }
    for (int p = 0; p < count(job_.inputs); ++p) {
      for (int y = top; y < top + tile.size.height; ++y) {
        if (job_.interruption != nullptr && y % 64 == 0) job_.interruption->poll();
        make_line(job_.inputs[p], image, y);
        make_row(job_.outputs[p].row(image, y) + left * size_, width);
      }
    }
  }

 private:
  /// An f32 tap of 0 may change the sign of a sum of 0, or meet an infinity.
  static bool counts(Sum weight) { return weight != 0 || std::is_same_v<Sum, float>; }

  [[nodiscard]] Sum* line_at(int column) const { return reinterpret_cast<Sum*>(line_[0]) + column * size_; }

  void make_line(const device::Plane& source, int image, int y) {
    const auto row_under = [&](int tap) {
      return border_index(y_.border, std::int64_t{y} * y_.step - y_.anchor() + tap, job_.source.height);
    };
    std::array<ShortTap<Sum>, max_byte_taps> taps;
    std::size_t size = 0;
    const int first = row_under(0);
    for (int k = 0; k < y_.count; ++k) {
      if (counts(sums_.down[k])) taps[size++] = {(row_under(k) - first) * source.pitch, sums_.down[k]};
    }
    for (const auto [column, source_x, width] : band_.runs)
      sums_.loops.down({taps.data(), size}, source.row(image, first) + source_x * size_,
                       y_.step * source.pitch, line_at(column), width * size_);
    for (std::ptrdiff_t s = 0; s < size_; ++s) {
      for (const auto [column, original] : band_.repeats) line_at(column)[s] = line_at(original)[s];
    }
  }

  void make_row(std::byte* to, int width) {
    if (x_.step == 1)
      return sums_.loops.across(across_, line_at(band_.first), sums_.division, to, width * size_);
    const std::ptrdiff_t bytes = ((width - 1) * x_.step + 1) * size_;
    sums_.loops.across(across_, line_at(band_.first), sums_.division, unpicked_.data(), bytes);
    pick_(picking_, unpicked_.data(), &unpicked_[bytes]);
    std::memcpy(to, &unpicked_[bytes], width * size_);
  }

  const plan::Taps &x_, &y_;
  const ShortSums<Sum>& sums_;
  const Job& job_;
  std::ptrdiff_t size_;  // Of a pixel.
  std::vector<ShortTap<Sum>> across_;
  Band band_;
  FloatRows line_;
  std::vector<std::byte>
      unpicked_;  // Under a step: the results for every column, and then those that are kept.
  Picking picking_;
  PickLoop pick_ = pick_pixels_loop();
};

class ByteFilter final : public Tiled {
 public:
  explicit ByteFilter(const plan::Kernel& kernel)
      : filter_(kernel.filter.value()),
        pixel_bytes_(kernel.inputs[0].samples),
        general_(filter_.x.step > 1 ? load_filtered(kernel) : nullptr) {}

  void run(const Job& job) const override {
    if (const std::optional<WholeTaps> whole = whole_taps_for(job))
      return run(job, ShortSums<std::int16_t>{whole->across, whole->down, whole->division, whole_loops_});
    if (general_) return general_->run(job);
    run(job, ShortSums<float>{weights_of(filter_.x, job), weights_of(filter_.y, job), {}, float_loops_});
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    if (whole_taps_for(job))
      return {cpu::describe(tiling_for(job, sizeof(std::int16_t))), "sums in 16 bits, from bytes to bytes"};
    if (general_) return general_->describe(job);
    return {cpu::describe(tiling_of(job)), "sums in f32, from bytes to bytes"};
  }

 private:
  static std::vector<float> weights_of(const plan::Taps& taps, const Job& job) {
    std::vector<float> weights(taps.count);
    for (int k = 0; k < taps.count; ++k) weights[k] = std::bit_cast<float>(job.uniforms[taps.first_tap + k]);
    return weights;
  }

  [[nodiscard]] std::optional<WholeTaps> whole_taps_for(const Job& job) const {
    const DefaultFloatMode float_mode;
    if (whole_loops_.down == nullptr) return std::nullopt;
    return whole_taps_of(weights_of(filter_.x, job), weights_of(filter_.y, job));
  }

  template <class Sum>
  void run(const Job& job, const ShortSums<Sum>& sums) const {
    const Tiling tiling = tiling_for(job, sizeof(Sum));
    run_workers(tiling, [&](TileQueue& queue) {
      ByteFilterWorker<Sum> worker(filter_, sums, job, pixel_bytes_, static_cast<int>(tiling.tile.width));
      while (const std::optional<Tile> tile = queue.next()) worker.run(*tile);
    });
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override { return tiling_for(job, sizeof(float)); }

  [[nodiscard]] Tiling tiling_for(const Job& job, int sum_bytes) const {
    const int widest = line_bytes_of_sums / (sum_bytes * pixel_bytes_ * filter_.x.step);
    const double cost =
        filter_.channels * filter_.x.step * (2 + (filter_.x.count + filter_.y.count) * sum_bytes / 8.0);
    return make_tiling(tile_of(job.box()), job.batch, {round_up(widest, block), job.target.height}, cost,
                       job.threads);
  }

  plan::Filter filter_;
  int pixel_bytes_;  // Of every port.
  std::unique_ptr<device::Executable> general_;
  ShortSumLoops<float> float_loops_ = float_sum_loops();
  ShortSumLoops<std::int16_t> whole_loops_ = whole_sum_loops();
};

}  // namespace

bool is_byte_filter(const plan::Kernel& kernel) {
  const auto suits = [](const plan::Taps& taps) {
    return !taps.window && taps.count <= max_byte_taps && taps.step <= max_byte_step && !taps.skips_zeros &&
           taps.border != ir::Border::constant;
  };
  const auto is_like_first = [&](const plan::Port& port) { return are_alike(port, kernel.outputs[0]); };
  if (!suits(kernel.filter.value().x) || !suits(kernel.filter.value().y) ||
      !has_like_ports_of_bytes(kernel) || !std::ranges::all_of(kernel.outputs, is_like_first))
    return false;
  for (int sample = 0; const ir::Id output : kernel.tail.outputs) {
    const int channel = input_under({&kernel.tail, output}, ir::Op::round_code, UINT8_MAX);
    if (channel == unused ||
        input_under({&kernel.head, kernel.head.outputs[channel]}, ir::Op::to_float, 0) != sample++)
      return false;
  }
  return true;
}

std::unique_ptr<device::Executable> load_byte_filter(const plan::Kernel& kernel) {
  return std::make_unique<ByteFilter>(kernel);
}

}  // namespace pf::cpu
