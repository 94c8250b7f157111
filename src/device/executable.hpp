// A kernel that a back end has made ready, and one run of it.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plan/box.hpp"
#include "plan/kernel.hpp"

namespace pf {
class Interruption;
}

namespace pf::device {

/// The memory behind a Port. It has any alignment, and strides may be negative.
struct Plane {
  std::byte* data = nullptr;
  std::ptrdiff_t pitch = 0;
  std::ptrdiff_t batch_stride = 0;

  [[nodiscard]] std::byte* row(int image, int y) const { return data + image * batch_stride + y * pitch; }

  /// It adds as numbers do, because the address may be null, or that of a row which does not exist.
  [[nodiscard]] Plane moved(std::ptrdiff_t bytes) const {
    return {std::bit_cast<std::byte*>(std::bit_cast<std::intptr_t>(data) + bytes), pitch, batch_stride};
  }
  /// The plane whose pixel (0, 0) is that pixel of this one.
  [[nodiscard]] Plane from(int x, int y, const plan::Port& port) const {
    return moved(y * pitch + std::ptrdiff_t{x} * port.pixel_bytes());
  }
};

struct Size {
  int width = 0, height = 0;
};

using Box = plan::Box;

/// What a prologue takes.
struct PrologueInput {
  std::vector<Plane> sources{};
  std::vector<double> given{};
  std::uint64_t seed = 0;
  std::uint64_t first_index = 0;  ///< Of the job's first image.
  /// Null, or on a GPU a number that is added to the seed.
  const std::uint64_t* replays = nullptr;
  /// How far the index of each image is from the first, unless they follow each other. They are few enough
  /// for one grid.
  std::span<const int> offsets{};
};

/// One run of a kernel. Without a filter, an output may be the very pixels of an input; apart from
/// that, outputs overlap nothing. Loads stay between a plane's first and last byte, and each byte of an
/// output's pixels is stored once, and no other.
struct Job {
  std::vector<Plane> inputs{}, outputs{};  ///< One for each port.
  std::vector<Plane> gathered{};           ///< These overlap no output.
  Size source, target;                     ///< Before and after the filter.
  /// The target pixels to make, if not all. Planes still start at pixel (0, 0), and positions and borders
  /// are the whole image's. Of a plane that is read, only the rows that these pixels need may exist.
  std::optional<Box> region{};
  int batch = 1;
  std::vector<std::uint32_t> uniforms;  ///< Their bits.
  void* stream = nullptr;
  int threads = 0;  ///< 0 is all.
  /// Null, or a word that the device can reach, which an `overrun` sets to 1. Once it is set, the job may
  /// stop with its pixels unfinished.
  std::uint32_t* overrun = nullptr;
  Interruption* interruption = nullptr;  ///< For a job on the host to poll, if there is one.
  PrologueInput prologue{};

  [[nodiscard]] Box box() const { return region.value_or(Box{0, 0, target.width, target.height}); }
};

/// Makes the job start so many images later, which may be fewer than none.
inline void skip_images(Job& job, int images) {
  for (auto* planes : {&job.inputs, &job.outputs, &job.gathered, &job.prologue.sources}) {
    for (Plane& plane : *planes) plane = plane.moved(images * plane.batch_stride);
  }
  job.prologue.first_index += images;
}

/// A kernel made ready for one back end. Threads may share it.
class Executable {
 public:
  virtual ~Executable() = default;

  virtual void run(const Job& job) const = 0;
  /// Runs jobs which share a stream, the size of their batch and nothing else, as one launch where it can.
  virtual void run_list(std::span<const Job> jobs) const {
    for (const Job& job : jobs) run(job);
  }
  /// Does ahead of time whatever running them would do only once. It reads no pixel.
  virtual void prepare(std::span<const Job> /*jobs*/) const {}
  /// How the job would run, as lines for `explain`.
  [[nodiscard]] virtual std::vector<std::string> describe(const Job& job) const = 0;
  /// The code generated for the job, if any.
  [[nodiscard]] virtual std::string source(const Job& /*job*/) const { return {}; }
  /// The sources that a GPU has to compile for the job or, given null, enough of them to run any job.
  [[nodiscard]] virtual std::vector<std::string> modules(const Job* /*job*/, bool /*for_lists_too*/) const {
    return {};
  }
};

}  // namespace pf::device
