// The graph of whole images that ops build and the planner cuts into kernels.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "ir/border.hpp"
#include "ir/program.hpp"
#include "ir/scalar.hpp"
#include "ir/value.hpp"

namespace pf::ir {

/// How a pixel's samples lie in memory. What they mean is in the Maps that follow or precede.
struct Storage {
  int sample_bytes = 4;
  int samples = 1;
  bool planar = false;
};

/// One of the caller's images, with a channel of raw bits for each sample in memory order.
struct Input {
  int index = 0;
  Storage storage;
};

/// A pixel program over the channels of all the node's inputs. Without inputs it is a generator.
struct Map {
  Program program;
};

enum class Axis : std::uint8_t { x, y };

/// A weighted sum of each f32 channel along one axis: with n taps, output i is
/// taps[0] * in[i * step - n / 2], to which each further tap's product is added by an fma, in order.
struct Resample {
  Axis axis = Axis::x;
  std::vector<Scalar> taps;
  int step = 1;
  Border border = Border::reflect101;
  std::vector<Scalar> fill;  ///< A value a channel under Border::constant, else empty.
};

using NodeId = int;

struct Node {
  std::variant<Input, Map, Resample> work;
  std::vector<NodeId> inputs;
  Scalar width, height;
  std::vector<Channel> channels;
};

/// A node whose channels are raw bits, to be stored in one of the caller's images.
struct Output {
  NodeId node = 0;
  Storage storage;
};

class Graph {
 public:
  explicit Graph(HostProgram& host) : host_(&host) {}

  NodeId input(int index, Storage storage, const Scalar& width, const Scalar& height);
  /// `inputs` all have the size given.
  NodeId map(const std::vector<NodeId>& inputs, const Scalar& width, const Scalar& height,
             const PixelFunction& function);
  NodeId map(NodeId input, const PixelFunction& function);
  NodeId resample(NodeId input, Resample resample);
  /// For passes, which copy nodes from one graph to the next.
  NodeId add(Node node);

  [[nodiscard]] HostProgram& host() const { return *host_; }
  [[nodiscard]] const Node& operator[](NodeId id) const { return nodes[id]; }

  /// The node's work if it is of that kind, or null.
  template <class Work>
  [[nodiscard]] const Work* as(NodeId id) const {
    return std::get_if<Work>(&nodes[id].work);
  }

  std::vector<Node> nodes;  ///< Each comes after its inputs.
  std::vector<Output> outputs;

 private:
  HostProgram* host_;
};

}  // namespace pf::ir
