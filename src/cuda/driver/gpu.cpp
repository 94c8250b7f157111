// Opens GPUs and allocates on them.
#include "cuda/driver/gpu.hpp"

#include <array>
#include <bit>
#include <map>
#include <mutex>
#include <set>

#include "base/strings.hpp"

namespace pf::cuda {
namespace {

/// The pool of temporaries keeps this share of the GPU's memory between runs.
constexpr int pool_share = 32;

int device_of(int index) {
  if (const int gpus = gpu_count(); index < 0 || index >= gpus) {
    fail(Error::Kind::device, "there is no cuda:{}; this machine has {} GPU{}", index, gpus,
         gpus == 1 ? "" : "s");
  }
  int device = 0;
  check(driver().device_get(&device, index), "finding the GPU");
  return device;
}

void check_allocation(Result result, std::size_t bytes) {
  if (result != 0) check(result, fmt::format("allocating {} bytes", with_commas(bytes)));
}

}  // namespace

int gpu_count() {
  int gpus = 0;
  check(driver().device_count(&gpus), "counting GPUs");
  if (gpus == 0) fail(Error::Kind::device, "the NVIDIA driver sees no GPU");
  return gpus;
}

Specs specs_of(int index) {
  const int device = device_of(index);
  const auto attribute = [&](int which) {
    int value = 0;
    check(driver().device_attribute(&value, which, device), "reading the GPU's limits");
    return value;
  };
  std::array<char, 256> name{};
  check(driver().device_name(name.data(), name.size(), device), "reading the GPU's name");
  std::size_t memory = 0;
  check(driver().device_memory(&memory, device), "reading the GPU's memory size");
  return {.name = name.data(),
          .architecture = 10 * attribute(attribute_major) + attribute(attribute_minor),
          .multiprocessors = attribute(attribute_multiprocessors),
          .resident_threads = attribute(attribute_resident_threads),
          .resident_blocks = attribute(attribute_resident_blocks),
          .registers = attribute(attribute_registers),
          .shared_bytes = attribute(attribute_shared_bytes),
          .block_shared_bytes = attribute(attribute_block_shared_bytes),
          .l2_bytes = attribute(attribute_l2_bytes),
          .memory_bytes = memory};
}

Gpu::Gpu(int index) : index_(index), specs_(specs_of(index)) {
  const OutsideCapture outside;
  check(driver().context_retain(&context_, device_of(index)), "starting the GPU");
  const Scope scope(*this);
  const PoolProperties properties{.device = index};
  std::uint64_t kept = specs_.memory_bytes / pool_share;
  if (driver().pool_create(&pool_, &properties) == 0) {
    check(driver().pool_set(pool_, pool_release_threshold, &kept), "setting up the pool of temporaries");
  } else {
    pool_ = nullptr;
  }
}

const Gpu& Gpu::get(int index) {
  driver();  // A forked child stops here, before a lock that it may have inherited closed.
  static std::mutex mutex;
  static auto& opened = *new std::map<int, const Gpu*>;
  thread_local const Gpu* last = nullptr;
  if (last != nullptr && last->index() == index) return *last;
  const std::lock_guard lock(mutex);
  const Gpu*& gpu = opened[index];
  if (gpu == nullptr) gpu = new Gpu(index);
  last = gpu;
  return *gpu;
}

Gpu::Scope::Scope(const Gpu& gpu) : driver_(driver()) {
  check(driver_.context_get(&previous_), "reading the current context");
  switched_ = previous_ != gpu.context_;
  if (switched_) check(driver_.context_set(gpu.context_), "making the GPU current");
}

Gpu::Scope::~Scope() {
  if (switched_) driver_.context_set(previous_);
}

void Gpu::release(const std::function<void()>& free) const noexcept try {
  const Scope scope(*this);
  const OutsideCapture outside;
  free();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
}

std::shared_ptr<void> Gpu::allocate(std::size_t bytes) const {
  const Scope scope(*this);
  Address address = 0;
  check_allocation(driver().allocate(&address, bytes), bytes);
  return {std::bit_cast<void*>(address),
          [this, address](void*) { release([&] { driver().free(address); }); }};
}

std::shared_ptr<void> Gpu::allocate_pinned(std::size_t bytes) const {
  const Scope scope(*this);
  const OutsideCapture outside;
  void* memory = nullptr;
  if (const Result result = driver().host_allocate(&memory, bytes, host_portable); result != 0)
    check(result, fmt::format("allocating {} bytes of pinned memory", with_commas(bytes)));
  return {memory, [this, memory](void*) { release([&] { driver().host_free(memory); }); }};
}

std::shared_ptr<void> Gpu::pin(void* data, std::size_t bytes) const {
  const Scope scope(*this);
  const OutsideCapture outside;
  const Result result = driver().host_register(data, bytes, register_portable);
  if (result == already_registered) fail(Error::Kind::view, "some of that memory is pinned already");
  check(result, fmt::format("pinning {} bytes, which have to be writable host memory", with_commas(bytes)));
  return {data, [this, data](void*) { release([&] { driver().host_unregister(data); }); }};
}

std::shared_ptr<void> Gpu::allocate_on(Handle stream, std::size_t bytes, Handle freed_on) const {
  if (pool_ == nullptr) return allocate(bytes);  // Its release waits for the device.
  const Scope scope(*this);
  Address address = 0;
  check_allocation(driver().pool_allocate(&address, bytes, pool_, stream), bytes);
  return {std::bit_cast<void*>(address),
          [this, address, freed_on](void*) { release([&] { driver().pool_free(address, freed_on); }); }};
}

void Gpu::trim() const {
  const Scope scope(*this);
  if (pool_ != nullptr) check(driver().pool_trim(pool_, 0), "emptying the pool of temporaries");
}

std::shared_ptr<void> Gpu::hold(std::span<const std::byte> bytes) const {
  const Scope scope(*this);
  const OutsideCapture outside;
  auto* const per_thread_stream = std::bit_cast<Handle>(std::uintptr_t{2});
  std::shared_ptr<void> memory = allocate(bytes.size());
  check(driver().copy(address_of(memory.get()), address_of(bytes.data()), bytes.size(), per_thread_stream),
        "copying a table");
  check(driver().synchronize(per_thread_stream), "copying a table");
  return memory;
}

bool Gpu::is_captured(Handle stream) {
  int capturing = 0;
  check(driver().is_capturing(stream, &capturing), "looking at the stream");
  return capturing != 0;
}

void Gpu::keep_until_done(const std::shared_ptr<void>& memory, Handle stream) const {
  const Scope scope(*this);
  if (is_captured(stream)) return keep_for_good(memory);
  const OutsideCapture outside;
  const std::scoped_lock lock(mutex_);
  for (; !in_use_.empty() && driver().event_query(in_use_.front().until) == 0; in_use_.pop_front()) {
    driver().event_destroy(in_use_.front().until);
  }
  Handle event = nullptr;
  check(driver().event_create(&event, event_untimed), "making an event");
  in_use_.push_back({memory, event});
  check(driver().event_record(event, stream), "recording an event");
}

void keep_for_good(const std::shared_ptr<void>& memory) {
  static std::mutex mutex;
  static auto& kept = *new std::set<std::shared_ptr<void>>;
  const std::lock_guard lock(mutex);
  kept.insert(memory);
}

}  // namespace pf::cuda
