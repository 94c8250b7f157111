// Runs a kernel that has no filter: its one program, from port to port.
#include <algorithm>
#include <utility>

#include "cpu/executables.hpp"

namespace pf::cpu {
namespace {

using device::Job;
using device::Plane;

/// Pixels that gather from anywhere go in squares, under which the source stays in the cache at any angle.
constexpr int scattered_tile = 256;

/// Whether, in every port, `stride` spans just that many pixels.
bool spans(const Code& code, const Job& job, std::ptrdiff_t Plane::* stride, std::int64_t pixels) {
  const auto all = [&](const std::vector<Stream>& ports, const std::vector<Plane>& planes) {
    return std::ranges::equal(ports, planes, [&](const Stream& port, const Plane& plane) {
      return plane.*stride == pixels * port.pixel_bytes;
    });
  };
  return all(code.inputs, job.inputs) && all(code.outputs, job.outputs);
}

class Pointwise final : public Tiled {
 public:
  explicit Pointwise(const plan::Kernel& kernel)
      : code_(assemble(kernel.head, kernel.inputs, kernel.outputs, kernel.gathered)),
        uses_position_(uses_position(kernel.head)) {}

  void run(const Job& job) const override {
    run_workers(tiling_of(job), [&](TileQueue& queue) {
      Interpreter interpreter(code_, job);
      if (is_streamed(job)) interpreter.stream_outputs();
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

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return {cpu::describe(tiling_of(job)) + (is_streamed(job) ? ", written past the cache" : ""),
            cpu::describe(code_)};
  }

 private:
  [[nodiscard]] bool is_scattered() const { return code_.scattered_bytes > 0 && uses_position_; }

  /// Not in place, where the output's lines have been read already, nor where arithmetic hides their reading.
  [[nodiscard]] bool is_streamed(const Job& job) const {
    double bytes = 0;
    for (const Stream& output : code_.outputs) bytes += output.pixel_bytes;
    return code_.steps_run <= bytes &&
           bytes * job.box().width() * job.box().height() * job.batch >= least_streamed_bytes &&
           std::ranges::count(job.inputs, job.outputs[0].data, &Plane::data) == 0;
  }

  /// Rows, and then images, that follow each other without a gap run as one long row.
  [[nodiscard]] Tiling tiling_of(const Job& job) const override {
    Tile area = tile_of(job.box());
    Extent& image = area.size;
    int batch = job.batch;
    if (!uses_position_ && (image.height == 1 || spans(code_, job, &Plane::pitch, image.width))) {
      image = {image.width * image.height, 1};
      const bool gathers_alike =
          std::ranges::all_of(job.gathered, [](const Plane& p) { return p.batch_stride == 0; });
      if (gathers_alike && spans(code_, job, &Plane::batch_stride, image.width)) {
        image.width *= std::exchange(batch, 1);
      }
    }
    Extent largest = image;
    if (code_.column_code) largest.width = std::min<std::int64_t>(largest.width, max_columns);
    if (is_scattered()) largest = {scattered_tile, scattered_tile};
    return make_tiling(area, batch, largest, code_.cost(), job.threads);
  }

  Code code_;
  bool uses_position_;
};

}  // namespace

std::unique_ptr<device::Executable> load_pointwise(const plan::Kernel& kernel) {
  return std::make_unique<Pointwise>(kernel);
}

}  // namespace pf::cpu
