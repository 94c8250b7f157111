// Lists what pipelines can run on.
#include "api/host_shortage.hpp"
#include "backend/cpu/cpu.hpp"
#include "backend/cuda/cuda.hpp"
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
