// One thread makes all the driver calls of a run's slices, where several would only wait for each other.
#include "cuda/driver/queues.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <mutex>
#include <utility>
#include <vector>

#include "base/arithmetic.hpp"
#include "base/worker_pool.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/driver/stream.hpp"

namespace pf::cuda {
namespace {

using device::Pageable;

/// The link moves one piece while the host copies the next.
constexpr std::ptrdiff_t piece_bytes = device::staging_bytes / 2;
/// Beside filling a larger workspace, taking it from the pool costs nothing.
constexpr std::size_t max_kept_workspace = std::size_t{8} << 20U;
constexpr std::size_t max_idle_lanes = 32;

class StreamQueue : public device::Queue {
 public:
  StreamQueue(const Gpu& gpu, Handle stream, int threads) : gpu_(gpu), stream_(stream), threads_(threads) {}

  [[nodiscard]] const Gpu& gpu() const { return gpu_; }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) override {
    return gpu_.allocate_on(stream_, bytes);
  }

  void copy(const Slab& slab, Pageable /*pageable*/) override {
    const Gpu::Scope scope(gpu_);
    start_copy(slab, stream_);
  }

  [[nodiscard]] std::shared_ptr<void> gather(std::span<const device::Parcel> parcels,
                                             std::size_t bytes) final;

  void launch(const device::Executable& executable, std::span<device::Job> jobs) final {
    for (device::Job& job : jobs) job.stream = stream_;
    executable.run_list(jobs);
  }

  void spread(int tasks, int lanes, const std::function<void(int, Queue&)>& task) final;

  void follow(void* stream) final {
    const Gpu::Scope scope(gpu_);
    cuda::follow(stream_, stream);
  }

  void wait() override { cuda::wait(gpu_.index(), stream_); }

  [[nodiscard]] bool is_captured() const final {
    const Gpu::Scope scope(gpu_);
    return Gpu::is_captured(stream_);
  }

  void retain(const std::shared_ptr<void>& memory) final {
    if (is_captured()) keep_for_good(memory);
  }

  void retain_until_done(const std::shared_ptr<void>& memory) noexcept final {
    keep_until_done(gpu_.index(), memory, stream_);
  }

 protected:
  const Gpu& gpu_;
  Handle stream_;
  int threads_;
};

/// A stream of our own, with a workspace and a pinned buffer that it keeps from run to run.
class TransferLane final : public StreamQueue {
 public:
  explicit TransferLane(const Gpu& gpu) : StreamQueue(gpu, nullptr, 1) { stream_ = own_.handle(); }
  TransferLane(const TransferLane&) = delete;
  TransferLane& operator=(const TransferLane&) = delete;

  /// The pool can give back only what a stream has finished freeing.
  ~TransferLane() override {
    workspace_ = nullptr;
    driver().synchronize(stream_);
  }

  [[nodiscard]] std::shared_ptr<void> allocate(std::size_t bytes) override {
    if (workspace_.use_count() != 1 || bytes > workspace_bytes_) {
      workspace_ = nullptr;
      workspace_ = StreamQueue::allocate(bytes);
      workspace_bytes_ = bytes;
    }
    return workspace_;
  }

  /// The host's side has to stay until `wait`.
  void copy(const Slab& slab, Pageable pageable) override {
    if (pageable == Pageable::neither) return start_copy(slab, stream_);
    for_each_piece(slab, piece_bytes, [&](const Slab& piece) {
      std::byte* const room = room_for(piece);
      const Slab there{piece.from, room, piece.from_pitch, piece.row_bytes, piece.row_bytes, piece.rows};
      const Slab onwards{room, piece.to, piece.row_bytes, piece.to_pitch, piece.row_bytes, piece.rows};
      if (pageable == Pageable::source) copy_on_host(there, threads_);
      start_copy(pageable == Pageable::source ? onwards : there, stream_);
      if (pageable == Pageable::target) to_deliver_.push_back(onwards);
    });
  }

  [[nodiscard]] Handle stream() const { return stream_; }

  /// Sends so many bytes of an allocation, as far as they lie in the parcels.
  void send(std::span<const device::Parcel> parcels, std::byte* allocation, std::size_t begin,
            std::size_t end) {
    const auto bytes = static_cast<std::ptrdiff_t>(end - begin);
    Slab slab{nullptr, allocation + begin, bytes, bytes, bytes, 1};
    std::byte* const room = room_for(slab);
    slab.from = room;
    const auto end_of = [](const device::Parcel& parcel) { return parcel.offset + parcel.bytes.size(); };
    for (auto parcel = std::ranges::upper_bound(parcels, begin, {}, end_of);
         parcel != parcels.end() && parcel->offset < end; ++parcel) {
      const std::size_t from = std::max(parcel->offset, begin);
      copy_past_caches(parcel->bytes.subspan(from - parcel->offset, std::min(end_of(*parcel), end) - from),
                       room + (from - begin));
    }
    start_copy(slab, stream_);
  }

  void wait() override {
    own_.wait();
    for (const Slab& slab : to_deliver_) copy_on_host(slab, threads_);
    to_deliver_.clear();
    buffer_used_ = 0;
    is_busy_ = false;
  }

  /// A tile that finds the pinned buffer empty fits in it.
  void begin_tile(int threads) {
    threads_ = threads;
    if (buffer_used_ > 0) wait();
    is_busy_ = true;
  }

  /// Anything that is left belongs to a run that has failed.
  void reset() {
    to_deliver_.clear();
    if (is_busy_) wait();
    if (workspace_bytes_ > max_kept_workspace) workspace_ = nullptr;
  }

 private:
  std::byte* room_for(const Slab& piece) {
    constexpr std::size_t alignment = 256;
    const std::size_t bytes = round_up<std::size_t>(piece.row_bytes * piece.rows, alignment);
    if (!buffer_) buffer_ = gpu_.allocate_pinned(device::staging_bytes);
    if (buffer_used_ + bytes > device::staging_bytes) wait();
    is_busy_ = true;
    return static_cast<std::byte*>(buffer_.get()) + std::exchange(buffer_used_, buffer_used_ + bytes);
  }

  Stream own_;
  std::shared_ptr<void> workspace_, buffer_;
  std::size_t workspace_bytes_ = 0, buffer_used_ = 0;
  std::vector<Slab> to_deliver_;  // From the buffer.
  bool is_busy_ = false;
};

/// Last in, first out, so that the same few serve run after run.
class IdleLanes {
 public:
  struct Release {
    void operator()(TransferLane* lane) const noexcept {
      instance().release(std::unique_ptr<TransferLane>(lane));
    }
  };
  using Lease = std::unique_ptr<TransferLane, Release>;

  static IdleLanes& instance() {
    static auto& lanes = *new IdleLanes;
    return lanes;
  }

  Lease acquire(const Gpu& gpu) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::find_if(idle_.rbegin(), idle_.rend(), [&](const auto& lane) { return &lane->gpu() == &gpu; });
    if (found == idle_.rend()) return Lease(new TransferLane(gpu));
    Lease lane(found->release());
    idle_.erase(std::next(found).base());
    return lane;
  }

  void free_all(const Gpu& gpu) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [&](const auto& lane) { return &lane->gpu() == &gpu; });
  }

 private:
  IdleLanes() { idle_.reserve(max_idle_lanes); }  // Releasing must not allocate.

  void release(std::unique_ptr<TransferLane> lane) noexcept try {
    lane->reset();
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < max_idle_lanes) idle_.push_back(std::move(lane));
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lane that has failed is not kept.
  }

  std::mutex mutex_;
  std::vector<std::unique_ptr<TransferLane>> idle_;
};

/// Each thread fills a lane's buffer with whole stretches, so many small parcels take few calls to the
/// driver.
std::shared_ptr<void> StreamQueue::gather(std::span<const device::Parcel> parcels, std::size_t bytes) {
  constexpr std::size_t least_stretch = 256 << 10, most_stretch = device::staging_bytes / 4;
  constexpr int most_threads = 8;  // So many fill the link.
  const int threads = threads_up_to(most_threads, threads_);
  const std::size_t stretch = std::clamp(std::bit_floor(bytes / threads / 4), least_stretch, most_stretch);
  const Gpu::Scope scope(gpu_);
  std::shared_ptr<void> memory;
  {
    const IdleLanes::Lease lane = IdleLanes::instance().acquire(gpu_);
    memory = gpu_.allocate_on(lane->stream(), bytes, stream_);
    lane->wait();
  }
  std::atomic<std::size_t> next = 0;
  run_threads(static_cast<int>(std::min<std::size_t>(threads, ceil_div(bytes, stretch))), [&] {
    const Gpu::Scope own_scope(gpu_);
    const IdleLanes::Lease lane = IdleLanes::instance().acquire(gpu_);
    for (std::size_t at = next.fetch_add(stretch); at < bytes; at = next.fetch_add(stretch))
      lane->send(parcels, static_cast<std::byte*>(memory.get()), at, std::min(at + stretch, bytes));
    lane->wait();
  });
  return memory;
}

void StreamQueue::spread(int tasks, int lanes, const std::function<void(int, Queue&)>& task) {
  const Gpu::Scope scope(gpu_);
  wait();
  lanes = std::min(lanes, tasks);
  std::vector<IdleLanes::Lease> leased;
  leased.reserve(lanes);
  for (int i = 0; i < tasks; ++i) {
    if (i < lanes) leased.push_back(IdleLanes::instance().acquire(gpu_));
    leased[i % lanes]->begin_tile(threads_);
    task(i, *leased[i % lanes]);
  }
  for (int i = tasks - lanes; i < tasks; ++i) leased[i % lanes]->wait();
}

}  // namespace

std::unique_ptr<device::Queue> queue_on(const Gpu& gpu, Handle stream, int threads) {
  return std::make_unique<StreamQueue>(gpu, stream, threads);
}

void free_idle_lanes(const Gpu& gpu) {
  const Gpu::Scope scope(gpu);
  IdleLanes::instance().free_all(gpu);
}

}  // namespace pf::cuda
