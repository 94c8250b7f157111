// A GPU is timed by replaying a graph, so that the host's speed does not show.
#include "measure/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <vector>

#include "base/slabs.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "runtime/devices.hpp"
#include "runtime/runner.hpp"

namespace pf::measure {
namespace {

constexpr std::size_t max_sets = 512;
constexpr std::size_t host_cache_bytes = std::size_t{32} << 20U;

/// Takes fewer samples of what is slow.
double median_of(const std::function<double()>& sample) {
  constexpr double enough_microseconds = 20'000;
  std::vector<double> samples;
  double spent = 0;
  while (samples.size() < 3 || (samples.size() < 21 && spent < enough_microseconds))
    spent += samples.emplace_back(sample());
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

std::mutex& turns() {
  static std::mutex mutex;
  return mutex;
}

}  // namespace

double time_on_host(const std::function<void()>& work) {
  work();
  return median_of([&] {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  });
}

Stopwatch::Stopwatch(Device device) : device_(device), turn_(turns()) {
  if (!on_gpu(device)) return;
  scope_.emplace(cuda::Gpu::get(device.index));
  // Always the same one: on some streams, every launch takes a third of a microsecond longer.
  static auto& streams = *new std::map<int, cuda::Stream>;
  stream_ = &streams[device.index];
}

int Stopwatch::sets_for(std::size_t bytes) const {
  const std::size_t to_fill = on_gpu(device_)
                                  ? std::size_t{8} * cuda::Gpu::get(device_.index).specs().l2_bytes
                                  : 2 * host_cache_bytes;
  return static_cast<int>(std::min(ceil_div(to_fill, bytes), max_sets));
}

double Stopwatch::time(int sets, const std::function<void(int)>& work) const {
  const auto on_each = [&] {
    for (int set = 0; set < sets; ++set) work(set);
  };
  if (stream_ == nullptr) return time_on_host(on_each) / sets;
  work(0);
  const cuda::Graph graph = stream_->capture(on_each);
  return median_of([&] { return stream_->time([&] { stream_->replay(graph); }); }) / sets;
}

double Stopwatch::time_copy(std::size_t bytes, int threads) const {
  constexpr int row_bytes = 256;
  static const runtime::Runner empty;
  const int sets = sets_for(bytes);
  const Shape shape{row_bytes, static_cast<int>(ceil_div(bytes / 2 + 1, row_bytes)), Format::gray8, 2 * sets};
  const device::Device& device = runtime::open_device(device_);
  const std::shared_ptr<void> memory = device.allocate(dense_bytes(shape));
  if (stream_ == nullptr)
    std::fill_n(static_cast<std::byte*>(memory.get()), dense_bytes(shape), std::byte{1});
  const View all = dense_view(shape, device_, memory.get());

  const RunOptions options{.stream = stream_handle(), .threads = threads};
  const double by_kernel = time(
      sets, [&](int set) { empty.run({ConstView(all.item(set)), all.item(sets + set), options}, device_); });
  const std::unique_ptr<device::Queue> queue = device.queue(stream_handle(), 1);
  const double by_library = time(sets, [&](int set) {
    for_each_slab(all.item(set), all.item(sets + set),
                  [&](const Slab& slab) { queue->copy(slab, device::Pageable::neither); });
  });
  return std::min(by_kernel, by_library);
}

double Stopwatch::time_link(std::size_t up, std::size_t down) const {
  const std::shared_ptr<void> host = cuda::allocate_pinned(device_.index, up + down);
  const std::shared_ptr<void> gpu = cuda::allocate(device_.index, up + down);
  const cuda::Stream other;
  return time_on_host([&] {
    stream_->copy(host.get(), gpu.get(), up);
    other.copy(static_cast<std::byte*>(gpu.get()) + up, static_cast<std::byte*>(host.get()) + up, down);
    stream_->wait();
    other.wait();
  });
}

}  // namespace pf::measure
