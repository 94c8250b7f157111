// Lists what pipelines can run on.
#include "pixfuse/device.hpp"

#include "base/host_shortage.hpp"
#include "runtime/devices.hpp"

namespace pf {

std::vector<DeviceInfo> devices() { return reporting_shortage(runtime::list_devices); }

}  // namespace pf
