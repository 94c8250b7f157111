// A kernel: what a back end is given. It fixes every bit of the result and says nothing of speed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/border.hpp"
#include "ir/program.hpp"

namespace pf::plan {

/// One plane of memory that a kernel reads or writes, with `samples` side by side in each pixel.
/// A sample is read zero-extended, and written from the low bits of its value.
struct Port {
  int buffer = 0;  ///< An index of Plan::buffers.
  int plane = 0;
  int sample_bytes = 4;
  int samples = 1;

  [[nodiscard]] int pixel_bytes() const { return sample_bytes * samples; }
};

/// What an ir::Window is to a kernel.
struct Window {
  ir::Program program;  ///< Its loads read the kernel's gathered ports.
  bool normalize = false;
  int stride = 0, reach = 0;  ///< Indices of the kernel's uniforms: an f32 and an i32.

  /// Of its weights.
  [[nodiscard]] ir::Kind kind() const { return program.code[program.outputs[2]].kind; }
};

/// One axis of a filter, which means what an ir::Resample does.
struct Taps {
  int count = 1;
  int step = 1;
  ir::Border border = ir::Border::replicate;
  bool skips_zeros = false;
  int first_tap = 0;               ///< An index of the kernel's uniforms. The other taps follow it.
  int first_fill = 0;              ///< Likewise, a value for each channel, under a constant border.
  std::optional<Window> window{};  ///< In place of all the above.

  /// How far before `index * step` the first tap lies.
  [[nodiscard]] int anchor() const { return count / 2; }
};

/// Down the columns, then along the rows. An axis with nothing to do has the one tap 1. Beside an
/// axis with a window, the other has a window too, or nothing to do.
struct Filter {
  int channels = 1;
  Taps y, x;
  ir::Kind kind = ir::Kind::f32;  ///< Of the channels and the taps. Only windows are ever i32.
};

/// A number that the host program computes for a kernel.
struct Uniform {
  int slot = 0;
  ir::Kind kind = ir::Kind::f32;
};

/// Without a filter, `head` takes each pixel from the inputs' samples to the outputs' samples.
/// With one, `head` makes the filter's channels, and `tail` takes them on to the outputs.
struct Kernel {
  std::vector<Port> inputs, outputs;  ///< Programs number their samples through all ports in turn.
  std::vector<Port> gathered;         ///< What loads read, numbered likewise. These have sizes of their own.
  ir::Program head;
  std::optional<Filter> filter;
  ir::Program tail;
  std::vector<Uniform> uniforms;
  int width_slot = 0, height_slot = 0;  ///< In the host program: the size that `head` runs over.
};

/// The programs and the filter, a step a line, each behind `indent`.
std::string to_text(const Kernel& kernel, std::string_view indent = "");

}  // namespace pf::plan
