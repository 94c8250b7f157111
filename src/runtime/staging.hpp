// Dense copies that stand in for the caller's views: for those that the device cannot reach, and for
// inputs that an output would overwrite.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "base/views.hpp"
#include "runtime/box_buffer.hpp"
#include "runtime/launches.hpp"

namespace pf::api {

/// Holds the copies' memory until the run is over. Each is of one box, but has the whole
/// image's size and positions.
class Staging {
 public:
  Staging(const Launcher& launcher, Device device) : launcher_(launcher), device_(device) {}

  [[nodiscard]] bool reaches(const ConstView& view) const {
    return on_gpu(device_) ? view.device == device_ : !on_gpu(view.device);
  }

  /// A copy of the input, which `explain` calls by that name.
  ConstView bring(const ConstView& input, const plan::Box& box, std::string_view name);
  /// Memory to write to in place of the output, until `deliver`.
  View divert(const View& output, const plan::Box& box);
  /// Copies all that was diverted to where it belongs.
  void deliver() const;

  struct Place {
    View whole;  ///< Of which only the box exists.
    View part;
  };
  /// On the device that runs, or on the host.
  Place allocate(const Shape& shape, const plan::Box& box, Device device);
  [[nodiscard]] std::size_t gpu_bytes() const { return gpu_bytes_; }

 private:
  struct Delivery {
    View from, to;
  };

  void transfer(const ConstView& from, const View& to) const;
  void copy(ConstView from, View to, std::string_view name) const;

  const Launcher& launcher_;
  Device device_;
  std::vector<std::shared_ptr<void>> memory_;
  std::size_t gpu_bytes_ = 0;
  std::vector<Delivery> deliveries_;
};

}  // namespace pf::api
