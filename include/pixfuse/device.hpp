// Where pixels live and where pipelines run.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pf {

struct Device {
  enum class Kind : std::uint8_t { cpu, cuda, reference, automatic };

  Kind kind = Kind::cpu;
  int index = 0;

  /// Host memory, and all of the host's cores.
  static constexpr Device cpu() { return {}; }
  static constexpr Device cuda(int index = 0) { return {Kind::cuda, index}; }
  /// Host memory, and the slow scalar back end that the other two must equal.
  static constexpr Device reference() { return {Kind::reference, 0}; }
  /// For a run alone: the GPU that holds one of its views, or else the CPU until a GPU would have saved the
  /// pipeline the time that it takes to start.
  static constexpr Device automatic() { return {Kind::automatic, 0}; }

  /// "cpu", "cuda:0", "reference" or "auto".
  [[nodiscard]] std::string name() const;

  friend constexpr bool operator==(Device, Device) = default;
};

/// Reads what `name()` gives, or "cuda".
Device parse_device(std::string_view name);

constexpr bool on_gpu(Device device) { return device.kind == Device::Kind::cuda; }

struct DeviceInfo {
  Device device;
  bool usable = false;
  /// What the device is or, where it is not usable, why.
  std::string description;
};

/// The CPU, the reference and each GPU. Without a GPU, one unusable entry gives the reason.
std::vector<DeviceInfo> devices();

}  // namespace pf
