// Runs a kernel that has no filter: its one program, from port to port.
#include <algorithm>
#include <climits>
#include <functional>
#include <utility>

#include "base/arithmetic.hpp"
#include "cpu/curves.hpp"
#include "cpu/executables.hpp"
#include "cpu/moves.hpp"
#include "cpu/recent_tables.hpp"

namespace pf::cpu {
namespace {

using device::Job;
using device::Plane;

/// The loops that keep bytes take so many pixels at once if they write past the cache, and otherwise so many
/// rows, which are still in the cache for the odd pixels at their ends.
constexpr int byte_strip = 4096, byte_strip_rows = 16;
/// Fewer pixels than this do not pay for tabulating their program.
constexpr double least_tabulated_pixels = 8192;

/// Whether, in every port, `stride` spans just that many pixels.
bool spans(const Code& code, const Job& job, std::ptrdiff_t Plane::* stride, std::int64_t pixels) {
  const auto all = [&](const std::vector<Stream>& ports, const std::vector<Plane>& planes) {
    return std::ranges::equal(ports, planes, [&](const Stream& port, const Plane& plane) {
      return plane.*stride == pixels * port.pixel_bytes;
    });
  };
  return all(code.inputs, job.inputs) && all(code.outputs, job.outputs);
}

/// Whether all its images load from the same pixels.
bool gathers_alike(const Job& job) {
  return job.batch == 1 ||
         std::ranges::all_of(job.gathered, [](const Plane& p) { return p.batch_stride == 0; });
}

class Pointwise final : public Tiled {
 public:
  explicit Pointwise(const plan::Kernel& kernel)
      : code_(assemble(kernel.head, kernel.inputs, kernel.outputs, kernel.gathered)),
        uses_position_(uses_position(kernel.head)),
        maps_bytes_singly_(maps_bytes_singly(kernel)),
        move_(RowMove::of(kernel)),
        transposition_(Transposition::of(kernel)) {}

  void run(const Job& job) const override {
    if (transposition_) {
      return run_workers(tiling_of(job, true), [&](TileQueue& queue) {
        while (const std::optional<Tile> tile = queue.next()) transposition_->run(job, *tile);
      });
    }
    if (move_ && !works_in_place(job))
      return run_strips(job, std::bind_front(&RowMove::run, &*move_, std::cref(job)));
    if (maps_bytes_singly_ && !gathers_alike(job) &&
        job.box().width() >= least_tabulated_pixels / job.box().height()) {
      std::vector images(job.batch, job);
      for (int image = 0; image < job.batch; ++image) {
        skip_images(images[image], image);
        images[image].batch = 1;
      }
      return run_list(images);
    }
    const std::optional<std::vector<Curve>> curves = curves_for(job);
    if (!curves) return interpret(job);
    run_strips(job, [&](const Tile& strip, std::span<const Plane> to) {
      const auto [left, top, image] = strip.corner;
      for (int p = 0; p < count(to); ++p) {
        const std::ptrdiff_t size = code_.inputs[p].pixel_bytes;
        for (int y = 0; y < strip.size.height; ++y) {
          loops_.look_up((*curves)[p], job.inputs[p].row(image, top + y) + left * size, to[p].row(0, y),
                         strip.size.width * size);
        }
      }
    });
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    const bool moves = transposition_ || (move_ && !works_in_place(job));
    const bool keeps_bytes =
        moves || (job.gathered.empty() && curves_for(job));  // A table has no entries yet.
    const bool streams = !transposition_ && is_streamed(job, keeps_bytes);
    return {cpu::describe(tiling_of(job, keeps_bytes)) + (streams ? ", written past the cache" : ""),
            keeps_bytes ? (moves ? "moves bytes" : "looks bytes up in a table") : cpu::describe(code_)};
  }

 private:
  /// `to` starts at the strip's corner in each output.
  using StripFunction = std::function<void(const Tile& strip, std::span<const Plane> to)>;

  void interpret(const Job& job) const {
    run_workers(tiling_of(job, false), [&](TileQueue& queue) {
      Interpreter interpreter(code_, job);
      if (is_streamed(job, false)) interpreter.stream_outputs();
      const int rows_ahead = is_scattered() ? 1 : 0;
      while (const std::optional<Tile> tile = queue.next()) {
        for (Position at = tile->corner; at.y < tile->corner.y + tile->size.height; ++at.y) {
          interpreter.aim(code_.inputs, job.inputs, at, rows_ahead);
          interpreter.aim(code_.outputs, job.outputs, at, rows_ahead);
          interpreter.run(at, tile->size.width);
        }
      }
    });
  }

  void run_strips(const Job& job, const StripFunction& make) const {
    run_workers(tiling_of(job, true), [&](TileQueue& queue) {
      std::vector<StreamingStore> stores;
      if (is_streamed(job, true)) {
        for (const Stream& output : code_.outputs) stores.emplace_back(byte_strip * output.pixel_bytes);
      }
      std::vector<Plane> to = job.outputs;
      while (const std::optional<Tile> tile = queue.next()) {
        const int rows = stores.empty() ? byte_strip_rows : 1;
        const int bottom = tile->corner.y + tile->size.height;
        for (Position at = tile->corner; at.y < bottom; at.y += std::min(rows, bottom - at.y))
          run_rows(job, make, {at, {tile->size.width, std::min(rows, bottom - at.y)}}, stores, to);
      }
      if (!stores.empty()) stream_loops().fence();
    });
  }

  /// `stores` has one for each output, and then there is one row, or none. `to` has the outputs' pitches.
  void run_rows(const Job& job, const StripFunction& make, Tile rows, std::span<StreamingStore> stores,
                std::span<Plane> to) const {
    Position& at = rows.corner;
    const auto pixel_of = [&](int p) {
      return job.outputs[p].row(at.image, at.y) + at.x * code_.outputs[p].pixel_bytes;
    };
    const std::int64_t strip = stores.empty() ? INT_MAX : byte_strip;
    for (int p = 0; p < count(stores); ++p) stores[p].open(pixel_of(p));
    for (const std::int64_t end = at.x + rows.size.width; at.x < end; at.x += strip) {
      const auto pixels = static_cast<int>(std::min(end - at.x, strip));
      for (int p = 0; p < count(to); ++p) to[p].data = stores.empty() ? pixel_of(p) : stores[p].strip();
      make({at, {pixels, rows.size.height}}, to);
      for (int p = 0; p < count(stores); ++p) stores[p].send(pixels * code_.outputs[p].pixel_bytes);
    }
    for (StreamingStore& store : stores) store.close();
  }

  /// In place, one plane might be written over another that is yet to be read.
  [[nodiscard]] std::optional<std::vector<Curve>> curves_for(const Job& job) const {
    const auto pixels = static_cast<double>(job.box().width()) * job.box().height() * job.batch;
    const bool is_safe =
        !works_in_place(job) || std::ranges::equal(job.inputs, job.outputs, {}, &Plane::data, &Plane::data);
    if (!maps_bytes_singly_ || pixels < least_tabulated_pixels || !is_safe || !gathers_alike(job))
      return std::nullopt;
    // What it gathers may have changed since the last job.
    return job.gathered.empty() ? *curves_.get(job, [&] { return curves_of(code_, job); })
                                : curves_of(code_, job);
  }

  [[nodiscard]] bool is_scattered() const { return code_.scattered_bytes > 0 && uses_position_; }

  [[nodiscard]] int output_bytes() const {
    int bytes = 0;
    for (const Stream& output : code_.outputs) bytes += output.pixel_bytes;
    return bytes;
  }

  /// Not in place, where the output's lines have been read already, nor where arithmetic hides their reading.
  [[nodiscard]] bool is_streamed(const Job& job, bool keeps_bytes) const {
    const double bytes = output_bytes();
    return (keeps_bytes || code_.steps_run <= bytes) &&
           bytes * job.box().width() * job.box().height() * job.batch >= least_streamed_bytes &&
           !works_in_place(job);
  }

  [[nodiscard]] Tiling tiling_of(const Job& job) const override { return tiling_of(job, false); }

  /// Rows, and then images, that follow each other without a gap run as one long row. `keeps_bytes` says that
  /// they are moved or looked up, and the code does not run.
  [[nodiscard]] Tiling tiling_of(const Job& job, bool keeps_bytes) const {
    Tile area = tile_of(job.box());
    Extent& image = area.size;
    int batch = job.batch;
    if (!uses_position_ && (image.height == 1 || spans(code_, job, &Plane::pitch, image.width))) {
      image = {image.width * image.height, 1};
      if (gathers_alike(job) && spans(code_, job, &Plane::batch_stride, image.width)) {
        image.width *= std::exchange(batch, 1);
      }
    }
    Extent largest = image;
    if (code_.column_code) largest.width = std::min<std::int64_t>(largest.width, max_columns);
    if (keeps_bytes ? transposition_.has_value() : is_scattered()) largest = {scattered_tile, scattered_tile};
    return make_tiling(area, batch, largest, keeps_bytes ? 3 * output_bytes() : code_.cost(), job.threads);
  }

  Code code_;
  bool uses_position_, maps_bytes_singly_;
  std::optional<RowMove> move_;
  std::optional<Transposition> transposition_;
  RecentTables<std::optional<std::vector<Curve>>> curves_;
  ByteLoops loops_ = byte_loops();
};

}  // namespace

std::unique_ptr<device::Executable> load_pointwise(const plan::Kernel& kernel) {
  return std::make_unique<Pointwise>(kernel);
}

}  // namespace pf::cpu
