// Lists what pipelines can run on.
#include "base/host_shortage.hpp"
#include "cpu/cpu.hpp"
#include "cuda/cuda.hpp"
#include "pixfuse/device.hpp"

namespace pf {

std::vector<DeviceInfo> devices() {
  return api::reporting_shortage([&] {
    std::vector<DeviceInfo> all = cuda::devices();
    all.insert(all.begin(), {Device::cpu(), true, cpu::description()});
    all.push_back({Device::reference(), true, "slow and plain, to check the others against"});
    return all;
  });
}

}  // namespace pf
