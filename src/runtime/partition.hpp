// Cuts a run into slices, each of which can go to the GPU, be computed and come back by itself.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/box_buffer.hpp"
#include "runtime/request.hpp"

namespace pf::api {

/// Some images of a run, or a box of one.
struct Slice {
  /// A host view's way to the GPU, or back.
  struct Trip {
    int view;  ///< Its number among the slice's inputs, or its outputs.
    plan::Box box;
    BoxBuffer stand_in;
  };

  int first_image = 0;
  plan::Box box;  ///< Of the main output. Another output gives the like share of its own size.
  Run run{};      ///< With footprints.
  std::vector<Trip> uploads{}, downloads{};
  std::size_t stand_in_bytes = 0, temporary_bytes = 0;

  [[nodiscard]] std::size_t gpu_bytes() const { return stand_in_bytes + temporary_bytes; }
  /// The run's number for an input of the slice.
  [[nodiscard]] int number_in(const Run& whole, int input) const;
  /// What it reads of one.
  [[nodiscard]] plan::Box box_read(int input) const;
};

/// About so many like slices of that box of the main output: groups of images, or else bands of each.
class Partition {
 public:
  Partition(const Run& run, const plan::Box& box, int slices);

  [[nodiscard]] int size() const { return groups_ * bands_; }
  /// Nothing if that one is empty.
  std::optional<Slice> operator[](int index) const;

 private:
  const Run* run_;
  plan::Box box_;
  int groups_, bands_;
};

/// All of a Partition.
std::vector<Slice> cut(const Run& run, const plan::Box& box, int slices);

/// Halves slices until each takes at most `wanted` bytes of the GPU, as long as that helps much. Throws if
/// one cannot be brought down to `most`.
std::vector<Slice> fit(const Run& run, std::vector<Slice> slices, std::size_t wanted, std::size_t most);

}  // namespace pf::api
