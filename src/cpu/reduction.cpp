// Runs a reduction's head as a kernel of its own, over pieces that stay in the cache, and adds those up.
#include <algorithm>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/host_memory.hpp"
#include "cpu/executables.hpp"
#include "cpu/totals.hpp"

namespace pf::cpu {
namespace {

using device::Box;
using device::Job;
using device::Plane;

/// Of all the values of a piece.
constexpr int piece_bytes = 128 << 10;

/// The kernel that writes each of the head's outputs to a plane.
plan::Kernel head_of(plan::Kernel kernel, int value_bytes) {
  const int buffer = kernel.outputs.front().buffer;
  kernel.outputs.clear();
  for (int c = 0; c < count(kernel.head.outputs); ++c) kernel.outputs.push_back({buffer, c, value_bytes});
  kernel.reduction.reset();
  return kernel;
}

/// Whether the inputs are those planes already.
bool is_idle(const plan::Kernel& head) {
  return is_identity(head.head) && std::ranges::equal(head.inputs, head.outputs, are_alike);
}

class Reduction final : public Tiled {
 public:
  Reduction(const plan::Kernel& kernel, const plan::Reduction& reduction)
      : reduction_(reduction),
        channels_(count(kernel.head.outputs)),
        value_bytes_(reduction.bits / 8),
        pixel_cost_(cost(kernel.head) + channels_ * (reduction.counts() ? 12 : 2)) {
    if (const plan::Kernel head = head_of(kernel, value_bytes_); !is_idle(head))
      head_ = load_unfiltered(head);
  }

  void run(const Job& job) const override {
    const int threads = tiling_of(job).threads;
    const int tiles = job.batch * reduction_.tiles();
    const int parts = std::min(ceil_div(threads, tiles), job.source.height / reduction_.tiles_down);
    std::vector<std::vector<Totals>> unfinished(parts > 1 ? tiles * parts : 0);
    for_each_index(tiles * parts, threads, [&](int task) {
      std::vector<Totals> totals = add_up(job, task / parts, task % parts, parts);
      parts > 1 ? void(unfinished[task] = std::move(totals)) : store(job, task, totals);
    });
    for (int first = 0; first < count(unfinished); first += parts) {
      for (int part = 1; part < parts; ++part) {
        for (int c = 0; c < channels_; ++c) unfinished[first][c].add(unfinished[first + part][c]);
      }
      store(job, first / parts, unfinished[first]);
    }
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job)),
            head_ ? "adds up pieces that are in the cache" : "adds up its input where it lies"};
  }

 private:
  struct TileIndex {
    int image, column, row;
  };

  /// Tiles are numbered through all images.
  [[nodiscard]] TileIndex index_of(int tile) const {
    return {tile / reduction_.tiles(), tile % reduction_.tiles_across,
            tile / reduction_.tiles_across % reduction_.tiles_down};
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    const Extent tile{job.source.width / reduction_.tiles_across, job.source.height / reduction_.tiles_down};
    return make_tiling({{}, {job.source.width, job.source.height}}, job.batch, tile, pixel_cost_,
                       job.threads);
  }

  /// One of so many bands of a tile.
  [[nodiscard]] std::vector<Totals> add_up(const Job& job, int tile, int part, int parts) const {
    const auto [image, column, row] = index_of(tile);
    const int width = job.source.width / reduction_.tiles_across;
    const std::int64_t height = job.source.height / reduction_.tiles_down;
    const auto row_of = [&, row = row](int edge) {
      return static_cast<int>(row * height + height * edge / parts);
    };
    const Box band{column * width, row_of(part), (column + 1) * width, row_of(part + 1)};
    const int pixels = piece_bytes / channels_ / value_bytes_;
    const int columns = std::min(width, pixels);
    const int rows = std::min(pixels / columns, band.height());

    Job own = job;
    skip_images(own, image);
    own.batch = own.threads = 1;
    own.target = own.source;
    own.outputs.resize(channels_);
    const std::ptrdiff_t pitch = std::ptrdiff_t{columns} * value_bytes_;
    const std::shared_ptr<void> memory = head_ ? allocate_on_host(pitch * rows * channels_) : nullptr;
    std::vector<Totals> totals(channels_, Totals(reduction_));
    for (int top = band.top; top < band.bottom; top += std::min(rows, band.bottom - top)) {
      for (int left = band.left; left < band.right; left += std::min(columns, band.right - left)) {
        own.region = {left, top, left + std::min(columns, band.right - left),
                      top + std::min(rows, band.bottom - top)};
        for (int c = 0; head_ && c < channels_; ++c) {
          own.outputs[c] = Plane{static_cast<std::byte*>(memory.get()) + pitch * rows * c, pitch}.from(
              -left, -top, {.sample_bytes = value_bytes_});
        }
        if (head_) head_->run(own);
        for (int c = 0; c < channels_; ++c)
          add_piece(head_ ? own.outputs[c] : own.inputs[c], *own.region, totals[c]);
      }
    }
    return totals;
  }

  void add_piece(const Plane& values, const Box& box, Totals& totals) const {
    const Plane piece = values.from(box.left, box.top, {.sample_bytes = value_bytes_});
    const std::ptrdiff_t width = box.width();
    if (piece.pitch == width * value_bytes_) return totals.add(piece.data, width * box.height());
    for (int y = 0; y < box.height(); ++y) totals.add(piece.row(0, y), width);
  }

  void store(const Job& job, int tile, const std::vector<Totals>& totals) const {
    const auto [image, column, row] = index_of(tile);
    for (int c = 0; c < channels_; ++c) {
      totals[c].store(
          job.outputs[0].row(image, row * channels_ + c) + sizeof(std::uint32_t) * column * reduction_.words,
          job.uniforms[reduction_.cap]);
    }
  }

  plan::Reduction reduction_;
  int channels_, value_bytes_;
  double pixel_cost_;
  std::unique_ptr<device::Executable> head_;  // Null if it would change nothing.
};

}  // namespace

std::unique_ptr<device::Executable> load_reduction(const plan::Kernel& kernel) {
  return std::make_unique<Reduction>(kernel, kernel.reduction.value());
}

}  // namespace pf::cpu
