// The memory and the queues of the host, which the cpu and the reference back end share.
#include "device/device.hpp"

#include <atomic>
#include <utility>

#include "base/host_memory.hpp"
#include "base/worker_pool.hpp"

namespace pf::device {
namespace {

class HostQueue final : public Queue {
 public:
  explicit HostQueue(int threads) : threads_(threads) {}

  /// The tiles of a lane get the same memory, which is then in its core's cache.
  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) override {
    if (last_.use_count() != 1 || bytes > last_bytes_) {
      last_ = nullptr;
      last_ = allocate_on_host(bytes);
      last_bytes_ = bytes;
    }
    return last_;
  }

  void copy(const Slab& slab, Pageable /*pageable*/) override { copy_on_host(slab, threads_); }

  void launch(const Executable& executable, std::span<Job> jobs) override {
    for (Job& job : jobs) job.threads = threads_;
    jobs.size() > 1 ? executable.run_list(jobs) : executable.run(jobs.front());
  }

  void spread(int tasks, int lanes, const std::function<void(int, Queue&)>& task) override {
    std::atomic<int> next = 0;
    run_threads(lanes, [&] {
      HostQueue lane(1);
      for (int i = next++; i < tasks; i = next++) task(i, lane);
    });
  }

 private:
  int threads_;
  std::shared_ptr<void> last_;
  std::size_t last_bytes_ = 0;
};

[[noreturn]] void refuse_pinning(pf::Device id) {
  fail(Error::Kind::device, "memory is pinned through a GPU, and {} is none", id.name());
}

}  // namespace

std::unique_ptr<Queue> Device::queue(void* /*stream*/, int threads) const {
  return std::make_unique<HostQueue>(threads);
}

std::shared_ptr<void> Device::allocate(std::size_t bytes) const { return allocate_on_host(bytes); }

std::shared_ptr<void> Device::constant(std::span<const std::uint32_t> words) const {
  const auto held = std::make_shared<std::vector<std::uint32_t>>(words.begin(), words.end());
  return {held, held->data()};
}

std::shared_ptr<std::uint32_t> Device::shared_word() const { return std::make_shared<std::uint32_t>(0); }

std::shared_ptr<void> Device::allocate_pinned(std::size_t /*bytes*/) const { refuse_pinning(id_); }

std::shared_ptr<void> Device::pin(void* /*data*/, std::size_t /*bytes*/) const { refuse_pinning(id_); }

}  // namespace pf::device
