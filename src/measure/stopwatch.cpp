// A GPU is timed by replaying a graph, so that the host's speed does not show.
#include "measure/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <vector>

#include "base/slabs.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "runtime/launches.hpp"

namespace pf::api {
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
  static const Pipeline empty;
  const int sets = sets_for(bytes);
  const Shape shape{row_bytes, static_cast<int>(ceil_div(bytes / 2 + 1, row_bytes)), Format::gray8, sets};
  Image from(shape, device_);
  Image to(shape, device_);
  if (stream_ == nullptr) std::fill_n(static_cast<std::byte*>(from.data()), from.bytes(), std::byte{1});
  const RunOptions options{.stream = stream_handle(), .threads = threads};
  const double by_kernel =
      time(sets, [&](int set) { empty.run(from.view().item(set), to.view().item(set), options); });
  const double by_library = time(sets, [&](int set) {
    for_each_slab(from.view().item(set), to.view().item(set), [&](const Slab& slab) {
      stream_ != nullptr ? cuda::start_copy(slab, stream_->handle()) : copy_on_host(slab);
    });
  });
  return std::min(by_kernel, by_library);
}

double Stopwatch::time_link(std::size_t up, std::size_t down) const {
  const std::shared_ptr<void> host = cuda::allocate_pinned(device_.index, up + down);
  const std::shared_ptr<void> gpu = cuda::allocate(device_.index, up + down);
  const auto after_up = static_cast<std::ptrdiff_t>(up);
  const cuda::Stream other;
  return time_on_host([&] {
    stream_->copy(host.get(), gpu.get(), up);
    other.copy(offset(gpu.get(), after_up), offset(host.get(), after_up), down);
    stream_->wait();
    other.wait();
  });
}

}  // namespace pf::api
