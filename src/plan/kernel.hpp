// A kernel: what a back end is given. It fixes every bit of the result and says nothing of speed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "ir/border.hpp"
#include "ir/device_function.hpp"
#include "ir/graph.hpp"

namespace pf::plan {

/// One plane of memory that a kernel reads or writes, with `samples` side by side in each pixel.
/// A sample is read zero-extended, and written from the low bits of its value.
struct Port {
  int buffer = 0;  ///< An index of Plan::buffers.
  int plane = 0;
  int sample_bytes = 4;
  int samples = 1;
  /// Of an input, in the host program: the column and the row of its buffer that are the kernel's pixel (0,
  /// 0).
  struct Origin {
    int x_slot = 0, y_slot = 0;
    bool is_fixed = false;  ///< Whether the column is the same in every run.

    friend bool operator==(const Origin&, const Origin&) = default;
  };
  std::optional<Origin> origin{};
  std::vector<int> layer_planes{};  ///< In place of `plane`, if each of the kernel's layers has its own.

  [[nodiscard]] int plane_of(int layer) const { return layer_planes.empty() ? plane : layer_planes[layer]; }
  [[nodiscard]] int pixel_bytes() const { return sample_bytes * samples; }

  friend bool operator==(const Port&, const Port&) = default;
};

/// For those results of the host program.
inline std::pair<int, int> origin_of(const Port& port, std::span<const double> values) {
  if (!port.origin) return {};
  return {static_cast<int>(values[port.origin->x_slot]), static_cast<int>(values[port.origin->y_slot])};
}

/// What an ir::Window is to a kernel.
struct Window {
  ir::Program program;  ///< Its loads read the kernel's gathered ports.
  bool normalize = false;
  int stride = 0, reach = 0;         ///< Indices of the kernel's uniforms: an f32 and an i32.
  std::optional<int> whole_total{};  ///< Likewise, an i32.

  /// Of the weights that its program yields.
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
  int off_center = 0;              ///< Only a stencil's taps can be.

  /// How far before `index * step` the first tap lies.
  [[nodiscard]] int anchor() const { return count / 2 + off_center; }
};

/// What an ir::Rounding is to a kernel.
struct Rounding {
  int bias = 0, shift = 0;  ///< Indices of the kernel's uniforms.
  bool clamps = false;
  int weight_bytes = 2;  ///< That hold any weight, with its sign.
};

/// Down the columns, then along the rows. An axis with nothing to do has the one tap 1. Beside an
/// axis with a window, the other has a window too, or nothing to do.
struct Filter {
  int channels = 1;
  Taps y, x;
  ir::Kind kind = ir::Kind::f32;  ///< Of the channels and the taps.
  /// With this, the channels are bytes, and it goes along the rows first. The axes have one border, and a
  /// constant one is of bytes that are 0.
  std::optional<Rounding> rounding{};
  /// Then nothing is summed, and the head is the identity. The tail reads its `neighbor`s, which lie under
  /// the taps.
  bool is_stencil = false;
  /// Of a stencil: whether its tail has no branch or loop, and constants for the offsets of all neighbours.
  bool is_unrolled = false;
  /// Whether its channels are i32, and all its taps and steps are 1.
  bool only_adds = false;
};

/// A number that the host program computes for a kernel, or else its prologue.
struct Uniform {
  int slot = 0;
  ir::Kind kind = ir::Kind::f32;
  std::vector<int> layer_slots{};  ///< In place of `slot`, if each of the kernel's layers has its own.
  bool is_on_device = false;

  [[nodiscard]] int slot_of(int layer) const { return layer_slots.empty() ? slot : layer_slots[layer]; }
};

/// Works out the uniforms that are device numbers, in double, for each image.
struct Prologue {
  struct Given {
    int index = 0;  ///< Of `given`.
  };
  struct Read {
    int port = 0;  ///< Of the kernel's sources.
    int y = 0, byte = 0;
    int bytes = 4;  ///< Those that are missing are 0.
    SampleType type = SampleType::f32;
  };
  struct Arithmetic {
    ir::HostOp op;
    int a = 0, b = 0;  ///< Earlier steps.
  };
  /// An f32 is rounded, and has `nan_bits` for NaN. For an i32, the step is in range.
  struct Result {
    int uniform = 0, step = 0;
  };

  std::vector<Uniform> given;  ///< What it takes from the host.
  std::vector<std::variant<double, Given, Read, ir::Draw, Arithmetic>> steps;
  std::vector<Result> results;
};

/// What an ir::Reduce is to a kernel.
struct Reduction {
  ir::Reduce::Total total = ir::Reduce::Total::sum;
  int words = 0;  ///< For each channel of a tile.
  int tiles_across = 1, tiles_down = 1;
  int cap = 0;    ///< An index of the kernel's uniforms.
  int bits = 32;  ///< With fewer, the head's outputs are unsigned.

  [[nodiscard]] int tiles() const { return tiles_across * tiles_down; }
  [[nodiscard]] bool counts() const { return total >= ir::Reduce::Total::counts; }
};

/// For pixels that are wider than a back end's ports, a kernel may only deal samples of any size out to
/// planes, or collect them. It has no program. The planar side has ports for its first two planes, and the
/// others follow at the same distance.
enum class Relayout : std::uint8_t { none, to_planes, from_planes };

/// Without a filter, `head` takes each pixel from the inputs' samples to the outputs' samples.
/// With one, `head` makes the filter's channels, and `tail` takes them on to the outputs.
/// With a reduction, `head` makes the values, and the one output gets all their totals.
struct Kernel {
  std::vector<Port> inputs, outputs;  ///< Programs number their samples through all ports in turn.
  std::vector<Port> gathered;         ///< What loads read, numbered likewise. These have sizes of their own.
  ir::Program head;
  std::optional<Filter> filter;
  ir::Program tail;
  std::vector<Uniform> uniforms;
  int width_slot = 0, height_slot = 0;  ///< In the host program: the size that `head` runs over.
  int layers = 1;                       ///< It runs as a job for each.
  Relayout relayout = Relayout::none;
  std::optional<Reduction> reduction;
  /// In place of any program: its one output is this table, and its uniforms are the words of the arguments.
  std::shared_ptr<const ir::TapTable> taps;
  std::vector<Port> sources;  ///< What the prologue reads.
  std::optional<Prologue> prologue;
  std::optional<int> condition;  ///< An index of the uniforms. It leaves out an image for which that is 0.
  std::map<int, std::shared_ptr<const ir::DeviceFunction>>
      functions;  ///< Those that it calls, by their numbers.

  /// Of a relayout.
  [[nodiscard]] const Port& interleaved() const {
    return relayout == Relayout::to_planes ? inputs.front() : outputs.front();
  }
};

/// The programs and the filter, a step a line, each behind `indent`.
std::string to_text(const Kernel& kernel, std::string_view indent = "");

}  // namespace pf::plan
