// Copies rows, and asks the driver about addresses.
#include "cuda/driver/memory.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <mutex>
#include <vector>

#include "base/views.hpp"
#include "cuda/driver/gpu.hpp"

namespace pf::cuda {
namespace {

/// What the driver knows of an address. Of ordinary host memory, nothing.
struct Residence {
  Result result = 0;
  int memory_type = 0;
  int managed = 0;
  int gpu = 0;
  std::uint64_t buffer = 0;

  [[nodiscard]] bool is_pinned() const { return memory_type == memory_host && managed == 0; }
  [[nodiscard]] bool only_on_gpu() const { return memory_type == memory_device && managed == 0; }
};

/// Each question takes time, and the first two settle the usual case.
Residence residence_of(const Driver& api, const void* pointer, unsigned asked = 4) {
  Residence residence;
  std::array questions{pointer_memory_type, pointer_device, pointer_is_managed, pointer_buffer};
  std::array<void*, 4> answers{&residence.memory_type, &residence.gpu, &residence.managed, &residence.buffer};
  residence.result = api.pointer_attributes(asked, questions.data(), answers.data(), address_of(pointer));
  return residence;
}

/// Pinning takes long and unpinning waits for the GPU, so words come from pages that are never given back.
class MappedWords {
 public:
  std::shared_ptr<std::uint32_t> take(const Gpu& gpu) {
    std::uint32_t* word = nullptr;
    {
      const std::scoped_lock lock(mutex_);
      if (spare_.empty()) add_page(gpu);
      word = spare_.back();
      spare_.pop_back();
    }
    *word = 0;
    return {word, [this](std::uint32_t* done) {
              const std::scoped_lock lock(mutex_);
              spare_.push_back(done);
            }};
  }

 private:
  static constexpr int words_per_page = 1024;

  void add_page(const Gpu& gpu) {
    const Gpu::Scope scope(gpu);
    const OutsideCapture outside;
    spare_.reserve(spare_.capacity() + words_per_page);  // Giving a word back must not allocate.
    void* page = nullptr;
    check(driver().host_allocate(&page, words_per_page * sizeof(std::uint32_t), host_portable | host_mapped),
          "allocating a status");
    for (int i = 0; i < words_per_page; ++i) spare_.push_back(static_cast<std::uint32_t*>(page) + i);
  }

  std::mutex mutex_;
  std::vector<std::uint32_t*> spare_;
};

}  // namespace

std::shared_ptr<void> allocate(int index, std::size_t bytes) { return Gpu::get(index).allocate(bytes); }

std::size_t free_bytes(int index) {
  const Gpu::Scope scope(Gpu::get(index));
  std::size_t free = 0;
  std::size_t total = 0;
  check(driver().memory_info(&free, &total), "asking how much memory is free");
  return free;
}

std::shared_ptr<void> allocate_pinned(int index, std::size_t bytes) {
  return Gpu::get(index).allocate_pinned(bytes);
}

std::shared_ptr<void> pin(int index, void* data, std::size_t bytes) {
  return Gpu::get(index).pin(data, bytes);
}

bool is_pinned(int index, const ConstView& view) {
  const Gpu::Scope scope(Gpu::get(index));
  for (int p = 0; p < view.format.planes(); ++p) {
    const auto [begin, end] = bytes_under(plane_of(view, p), view.batch);
    const Residence first = residence_of(driver(), std::bit_cast<void*>(begin));
    if (!first.is_pinned()) return false;
    const Residence last = residence_of(driver(), std::bit_cast<void*>(end - 1));
    if (!last.is_pinned() || last.buffer != first.buffer) return false;
  }
  return true;
}

void start_copy(const Slab& rows, void* stream) {
  const Slab slab = joined(rows);
  const auto suits_2d = [](std::ptrdiff_t pitch) { return pitch > 0 && pitch <= INT_MAX; };
  if (slab.rows > 1 && suits_2d(slab.from_pitch) && suits_2d(slab.to_pitch)) {
    const Copy2D copy{
        .from = {.address = address_of(slab.from), .pitch = static_cast<std::size_t>(slab.from_pitch)},
        .to = {.address = address_of(slab.to), .pitch = static_cast<std::size_t>(slab.to_pitch)},
        .row_bytes = static_cast<std::size_t>(slab.row_bytes),
        .rows = static_cast<std::size_t>(slab.rows)};
    check(driver().copy_2d(&copy, stream), "copying an image");
    return;
  }
  for (std::ptrdiff_t y = 0; y < slab.rows; ++y) {
    check(driver().copy(address_of(slab.to + y * slab.to_pitch), address_of(slab.from + y * slab.from_pitch),
                        slab.row_bytes, stream),
          "copying an image");
  }
}

void wait(int index, void* stream) {
  const Gpu::Scope scope(Gpu::get(index));
  check(driver().synchronize(stream), "waiting for the GPU");
}

std::shared_ptr<std::uint32_t> mapped_word(int index) {
  static auto& words = *new MappedWords;
  return words.take(Gpu::get(index));
}

void keep_until_done(int index, const std::shared_ptr<void>& memory, void* stream) noexcept try {
  try {
    Gpu::get(index).keep_until_done(memory, stream);
  } catch (const Error&) {
    keep_for_good(memory);  // There is no telling what the stream has yet to do.
  }
} catch (const std::bad_alloc&) {
  if (const Driver* const api = driver_if_loaded()) api->synchronize(stream);
}

void check_residence(const ConstView& view) {
  if (!on_gpu(view.device)) {
    const Driver* const api = driver_if_loaded();
    if (const Residence found = api != nullptr ? residence_of(*api, view.data) : Residence{};
        found.only_on_gpu()) {
      fail(Error::Kind::view, "its data is in a GPU's memory; set its device to Device::cuda({})", found.gpu);
    }
    return;
  }
  if (const Residence usual = residence_of(driver(), view.data, 2);
      usual.memory_type == memory_device && usual.gpu == view.device.index)
    return;
  const Gpu::Scope scope(Gpu::get(view.device.index));
  const Residence found = residence_of(driver(), view.data);
  check(found.result, "looking at a view's memory");
  if (found.memory_type == 0) {
    fail(Error::Kind::view, "its device is {}, but its data is not memory that CUDA knows",
         view.device.name());
  }
  if (found.only_on_gpu() && found.gpu != view.device.index) {
    fail(Error::Kind::view, "its device is {}, but its data is on cuda:{}", view.device.name(), found.gpu);
  }
}

}  // namespace pf::cuda
