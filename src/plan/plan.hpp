// The planner: from a graph to a list of kernels and the buffers between them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "ir/math.hpp"
#include "plan/kernel.hpp"

namespace pf::plan {

struct Buffer {
  enum class Role : std::uint8_t { input, output, temporary, table };

  Role role = Role::temporary;
  int index = 0;  ///< Among those of its role.
  ir::Storage storage;
  int width_slot = 0, height_slot = 0;  ///< In the host program.
  int first_plane = 0;  ///< Of an input or an output: the plane of that image which is a port's plane 0.
  int first_row = 0, row_step = 1;  ///< Of an output: see ir::Output.
  int last_reader = 0;              ///< The kernel after which a temporary can go.
};

struct Table {
  std::vector<int> argument_slots;  ///< In the host program.
  decltype(ir::Table::build) build;
  std::shared_ptr<const ir::TapTable> taps;
};

struct Plan {
  std::vector<Table> tables;  ///< By the index of their buffers.
  std::vector<Buffer> buffers;
  std::vector<Kernel> kernels;  ///< In the order in which they run.
};

/// A Map that makes the samples of an Input from what really lies in memory.
struct Unpacked {
  ir::NodeId node;
  bool transposes;
};

struct Options {
  /// These two decide bits.
  ir::Precision precision = ir::Precision::full;
  bool hardware_math = false;
  /// The rounds that a pixel may take, through all the loops of one Map.
  int max_steps = 1 << 22;
  /// Whether the back end wants this filter in one kernel with the Maps around it. Otherwise each axis
  /// gets a kernel of its own, and a stencil loads. Temporaries round nothing, so the answer changes no bit.
  std::function<bool(const Filter&)> fuses = [](const Filter& filter) { return !filter.is_stencil; };
  /// Whether a temporary of up to four bytes a pixel has those side by side. Others are always planar.
  bool interleaves_bytes = false;
  /// The most words in a pixel of a port. A wider one goes through planes.
  int max_port_samples = 4;
  /// Given an Input, adds what takes its place, unless it lies in memory as it says.
  std::function<std::optional<Unpacked>(ir::Graph&, const ir::Node&)> unpack{};
};

Plan make_plan(ir::Graph graph, const Options& options);

/// Those of the host program that anything in it names.
std::vector<int> slots_of(const Plan& plan);

/// "input", "output" or "temporary 0".
std::string name(const Buffer& buffer);

}  // namespace pf::plan
