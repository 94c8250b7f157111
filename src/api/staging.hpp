// Dense copies that stand in for the caller's views: for those that the device cannot reach, and for
// inputs that an output would overwrite.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "api/launches.hpp"
#include "base/views.hpp"

namespace pf::api {

/// Holds the copies' memory until the run is over. Given a box, it allocates only that box's rows and
/// moves only its pixels, while the stand-in still has the whole image's size and positions.
class Staging {
 public:
  Staging(const Launcher& launcher, Device device) : launcher_(launcher), device_(device) {}

  [[nodiscard]] bool reaches(const ConstView& view) const {
    return on_gpu(device_) ? view.device == device_ : !on_gpu(view.device);
  }

  /// A copy of the input, which `explain` calls by that name.
  ConstView bring(const ConstView& input, const std::optional<plan::Box>& box, std::string_view name);
  /// Memory to write to in place of the output, until `deliver`.
  View divert(const View& output, const std::optional<plan::Box>& box);
  /// Copies all that was diverted to where it belongs.
  void deliver() const;

 private:
  struct StandIn {
    View whole;  ///< Its planes start at a row 0 that may not exist.
    View part;
  };
  struct Delivery {
    View from, to;
  };

  StandIn allocate(const Shape& shape, const std::optional<plan::Box>& box);
  void transfer(const ConstView& from, const View& to) const;
  void copy(ConstView from, View to, std::string_view name) const;

  const Launcher& launcher_;
  Device device_;
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<Delivery> deliveries_;
};

}  // namespace pf::api
