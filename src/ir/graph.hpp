// The graph of whole images that ops build and the planner cuts into kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "ir/border.hpp"
#include "ir/program.hpp"
#include "ir/scalar.hpp"
#include "ir/value.hpp"

namespace pf::ir {

/// How a pixel's samples lie in memory. What they mean is in the Maps that follow or precede.
struct Storage {
  int sample_bytes = 4;  ///< A sample of 8 bytes is two channels, the low word first.
  int samples = 1;       ///< Of each layer.
  bool planar = false;
  int layers = 1;

  [[nodiscard]] int words() const { return sample_bytes == 8 ? 2 : 1; }
  /// Of a node.
  [[nodiscard]] int channels() const { return samples * words(); }
};

/// Planes of one size in one of the caller's images, with a channel of raw bits for each sample.
struct Input {
  int index = 0;
  Storage storage;
  int first_plane = 0;
};

class TapTable;

/// An image that the host computes, such as a LUT: 32-bit samples, interleaved, with dense rows. It is
/// built once for each set of values of `arguments`, and kept on the device.
struct Table {
  std::vector<Scalar> arguments;
  std::function<std::vector<std::uint32_t>(std::span<const double>)> build;
  std::shared_ptr<const TapTable> taps{};  ///< If `build` is that of this, which a GPU can do too.

  /// Only one of taps may have device numbers for arguments. A kernel then builds it for each image.
  [[nodiscard]] bool is_on_device() const { return std::ranges::any_of(arguments, &Scalar::is_on_device); }
};

/// A pixel program over the channels of all the node's inputs. Without inputs it is a generator. An input
/// that it only loads from may have any size.
struct Map {
  Program program;
  /// About how many pixels of an input there are for each of its own. It tells the planner that loads do
  /// not repeat each other's work.
  int sparsity = 1;
};

enum class Axis : std::uint8_t { x, y };

/// What holds for every output of a filter along one axis.
struct WeightBounds {
  Scalar largest;    ///< No weight is further from 0.
  Scalar magnitude;  ///< The weights' absolute values add up to no more.
};

/// Taps that differ from one output to the next. With the output's index i as its x, and a tap's number k
/// as its y, the program yields the first source index, the number of taps, and the weight of tap k. The
/// first two are i32 and do not depend on k; the number may be 0, and `first` never falls as i rises.
///
/// Output i starts as +0, and for each k in turn gains weight * in[first + k], by an fma, unless the weight
/// is 0. On i32 channels the weights are i32 too, and the sum wraps. Indices outside the image are clamped.
struct Window {
  Program program;  ///< It may load from the Tables that are the node's further inputs.
  /// Whether the sum is then multiplied by 1 / total, where total adds the weights to 0 in turn.
  bool normalize = false;
  Scalar size;    ///< Of the output, along the axis.
  Scalar stride;  ///< Over n outputs, `first` moves no further than n * stride + 2.
  Scalar reach;   ///< No output has more taps.
  /// Given only if the weights average, so that the planner may make them whole.
  std::optional<WeightBounds> bounds{};
  /// On i32 channels, turns f32 weights into whole ones that add up to this. With r the sum of the weights up
  /// to and with tap k, added to 0 in turn, the whole ones up to there add up to round_to_int(r *
  /// (whole_total / total)).
  std::optional<Scalar> whole_total{};
};

/// Between the two axes of a filter of bytes in fixed point, a sum becomes (sum + bias) >> shift.
struct Rounding {
  Scalar bias, shift;
  /// Either that is then clamped to a byte, and weights fit 24 bits, or it fits 16 bits with its sign, as
  /// weights do. A weight stays 129 below the greatest such number, or 32,897 with 24 bits.
  bool clamps = false;
};

/// The most taps times channels of a window with a Rounding. Any GPU has the shared memory for those.
inline constexpr int max_rounded_window = 600;

/// A weighted sum of each channel along one axis. With n fixed taps, output i is taps[0] * in[i * step - n /
/// 2], to which each further tap's product is added by an fma, in order. On i32 channels the taps are i32
/// too.
struct Resample {
  Axis axis = Axis::x;
  std::vector<Scalar> taps{};
  int step = 1;
  Border border = Border::replicate;
  std::vector<Scalar> fill{};      ///< A value a channel under Border::constant, else empty.
  bool skips_zeros = false;        ///< Whether the sum starts at -0 and leaves out taps of weight 0.
  std::optional<Window> window{};  ///< In place of all but the axis.
  /// Says that the Map after this filter is that rounding, and that a filter down the columns follows it.
  std::optional<Rounding> rounding{};
};

/// Some layers of its input, where they lie in memory.
struct Pick {
  std::vector<int> layers;
};

/// Totals of each i32 channel of a Map, which come out the same in any order. The Map's sides are multiples
/// of the tiles, and it has fewer than 2^31 pixels. The result has one channel, with `words()` columns for
/// each tile across, and for each tile down a row for each of the Map's channels.
struct Reduce {
  enum class Total : std::uint8_t {
    sum,             ///< As an i64.
    maximum,         ///< Of unsigned words.
    counts,          ///< Of each unsigned value below `bins`.
    running_counts,  ///< Each count, held to `cap`, with all those before it added.
  };

  Total total = Total::sum;
  int bins = 0;
  int tiles_across = 1, tiles_down = 1;
  Scalar cap = INT32_MAX;

  [[nodiscard]] int words() const { return total == Total::sum ? 2 : (total == Total::maximum ? 1 : bins); }
};

/// Its first input where the condition is not 0, and otherwise its second. Those two write its very pixels.
struct Choice {
  Scalar condition;
};

using NodeId = int;

struct Node {
  std::variant<Input, Table, Map, Resample, Pick, Reduce, Choice> work;
  std::vector<NodeId> inputs;
  Scalar width, height;
  std::vector<Channel> channels;
  /// It stands for so many images, which are all made by the same work. Each takes its own layer of the
  /// inputs and of the numbers, unless those have only one. The graph works it out.
  int layers = 1;
};

/// Channels of a Map that are raw bits, to be stored in planes of one size in one of the caller's images.
struct Output {
  NodeId node = 0;
  Storage storage;
  int index = 0;
  int first_plane = 0;
  int first_channel = 0;  ///< Outputs may share a node, and then share a kernel.
  /// The node's row y goes to row first_row + y * row_step, so one pixel can store a block of several.
  int first_row = 0, row_step = 1;
};

/// One channel of a node.
struct Origin {
  NodeId node = 0;
  int channel = 0;

  friend bool operator==(Origin, Origin) = default;
};

class Graph {
 public:
  explicit Graph(HostProgram& host) : host_(&host) {}

  NodeId input(int index, Storage storage, const Scalar& width, const Scalar& height, int first_plane = 0);
  NodeId table(Table table, const std::vector<Channel>& channels, const Scalar& width, const Scalar& height);
  NodeId map(const std::vector<NodeId>& inputs, const Scalar& width, const Scalar& height,
             const PixelFunction& function, int sparsity = 1);
  NodeId map(NodeId input, const PixelFunction& function);
  NodeId resample(NodeId input, Resample resample);
  /// Traces the window's program from `taps`, which is given the channels of `tables`.
  NodeId resample(NodeId input, Axis axis, Window window, const std::vector<NodeId>& tables,
                  const PixelFunction& taps);
  /// The Map that rounds a filter along rows. With `is_one_filter`, the back end may run both axes as one.
  NodeId round(NodeId across, const Rounding& rounding, bool is_one_filter = true);
  NodeId pick(NodeId input, std::vector<int> layers);
  NodeId reduce(NodeId input, const Reduce& reduce);
  /// A device number: a sample of an Input, a Reduce or a Map of raw bits. Eight bytes reach into the next
  /// word.
  Scalar read(Origin origin, int x, int y, SampleType type);
  /// For passes, which copy nodes from one graph to the next.
  NodeId add(Node node);

  [[nodiscard]] HostProgram& host() const { return *host_; }
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes[id]; }

  /// The channels of all these nodes in turn, as a program that reads them numbers them.
  [[nodiscard]] std::vector<Channel> channels_of(const std::vector<NodeId>& ids) const;
  [[nodiscard]] std::vector<Origin> origins(const std::vector<NodeId>& ids) const;

  /// The indices of the sources that those slots of the host program, or the numbers of that node, are made
  /// of.
  [[nodiscard]] std::vector<int> sources_behind(std::span<const int> slots) const;
  [[nodiscard]] std::vector<int> sources_behind(const Node& node) const;

  /// Whether the node takes a device number that has layers, or gives one.
  [[nodiscard]] bool has_layers_on_device(NodeId id) const;

  /// For each node, the nodes and outputs that read it.
  [[nodiscard]] std::vector<int> reader_counts() const;

  /// A new graph. `add` is given each node in turn, with its inputs renumbered and its old id, and says what
  /// stands for it.
  [[nodiscard]] Graph rebuilt(const std::function<NodeId(Graph&, Node, NodeId)>& add) const;

  /// The node's work if it is of that kind, or null.
  template <class Work>
  [[nodiscard]] const Work* as(NodeId id) const {
    return std::get_if<Work>(&nodes[id].work);
  }

  std::vector<Node> nodes;  ///< Each comes after its inputs.
  std::vector<Output> outputs;
  /// What device numbers are read from. Each comes before the nodes that use those, or is -1 if none does.
  std::vector<Origin> sources;
  /// Widths and heights in which the images of a list are to be padded to the largest.
  std::vector<std::array<Scalar, 2>> unpadded_sizes;

 private:
  [[nodiscard]] int layers_of(const Node& node) const;

  HostProgram* host_;
};

}  // namespace pf::ir
