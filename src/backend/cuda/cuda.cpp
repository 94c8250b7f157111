#include "backend/cuda/cuda.hpp"
#include "base/fail.hpp"
namespace pf::cuda {
const backend::Backend& backend(int) {
  fail(Error::Kind::device, "no usable GPU: the CUDA back end is not built");
}
const backend::Backend& backend_or_model(int index) { return backend(index); }
std::vector<DeviceInfo> devices() { return {{Device::cuda(), false, "the CUDA back end is not built"}}; }
std::shared_ptr<void> allocate(int index, std::size_t) {
  backend(index);
  return {};
}
void copy(const ConstView&, const View&, void*) { backend(0); }
void check_residence(const ConstView&) {}
}  // namespace pf::cuda
