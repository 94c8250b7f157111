// A double has its original's strides and alignment, and so takes the same kernels.
#include "measure/bench_buffers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

#include "base/formats.hpp"
#include "base/host_memory.hpp"
#include "base/slabs.hpp"
#include "base/views.hpp"
#include "cuda/driver/memory.hpp"
#include "runtime/launches.hpp"

namespace pf::api {
namespace {

constexpr std::intptr_t alignment = 256;

/// Where a view's planes lie in a block of their own, in which those with addresses follow each other.
struct Layout {
  std::vector<std::ptrdiff_t> starts;
  std::size_t bytes = 0;

  explicit Layout(const ConstView& view) {
    const int apart = view.plane1.data != nullptr ? view.format.planes() : 1;
    for (int p = 0; p < apart; ++p) {
      ByteRange range = bytes_under(plane_of(view, p), view.batch);
      for (int next = apart; next < view.format.planes(); ++next) {
        const auto [begin, end] = bytes_under(plane_of(view, next), view.batch);
        range = {std::min(range.begin, begin), std::max(range.end, end)};
      }
      range.begin &= -alignment;
      starts.push_back(static_cast<std::ptrdiff_t>(bytes) +
                       reinterpret_cast<std::intptr_t>(plane_of(view, p).data) - range.begin);
      bytes += round_up(range.end - range.begin, alignment);
    }
  }

  [[nodiscard]] View place(const ConstView& like, void* block, Device device) const {
    const auto start = [&](int p) { return p < count(starts) ? offset(block, starts[p]) : nullptr; };
    return {start(0),
            like.width,
            like.height,
            like.pitch,
            like.format,
            device,
            like.batch,
            like.batch_stride,
            like.plane_stride,
            {start(1), like.plane1.pitch, like.plane1.batch_stride},
            {start(2), like.plane2.pitch, like.plane2.batch_stride}};
  }
};

/// Floats lie between 1/4 and 1, where no arithmetic is unusually slow or fast.
Image noise(const Shape& shape) {
  std::uint32_t mask = ~0U;
  std::uint32_t base = 0;
  if (shape.format.type == SampleType::f32) std::tie(mask, base) = std::pair(0x00FFFFFF, 0x3E800000);
  if (shape.format.type == SampleType::f16) std::tie(mask, base) = std::pair(0x07FF07FF, 0x34003400);
  if (shape.format.type == SampleType::bf16) std::tie(mask, base) = std::pair(0x00FF00FF, 0x3E803E80);
  if (shape.format.type == SampleType::i32) mask = 0xFF;
  if (shape.format.type == SampleType::u16 && !shape.format.high_bits)
    mask = ((1U << bit_depth(shape.format)) - 1) * 0x10001;
  Image image(shape);
  std::mt19937 random;
  for (std::size_t at = 0; at < image.bytes(); at += 4) {
    const std::uint32_t word = base + (static_cast<std::uint32_t>(random()) & mask);
    std::memcpy(static_cast<std::byte*>(image.data()) + at, &word,
                std::min<std::size_t>(4, image.bytes() - at));
  }
  return image;
}

void copy(const ConstView& from, const View& to, void* stream) {
  on_gpu(from.device) || on_gpu(to.device) ? cuda::copy(from, to, stream)
                                           : for_each_slab(from, to, copy_on_host);
}

/// Visits the inputs, and then the outputs, of a call.
void for_each_view(const Call& call, const auto& visit) {
  for (const ConstView& view : call.input.views) {
    if (view.width != 0) visit(view.resolved(), true);
  }
  for (const auto& [name, view] : call.options.inputs) visit(view.resolved(), true);
  visit(ConstView(call.output).resolved(), false);
  for (const auto& [name, view] : call.options.outputs) visit(ConstView(view).resolved(), false);
}

}  // namespace

BenchBuffers::BenchBuffers(const Call& original, int sets, Device device, Pixels pixels,
                           const std::function<Memory(const ConstView&)>& where) {
  std::vector<std::vector<View>> views(sets);
  for_each_view(original, [&](const ConstView& like, bool is_input) {
    const Layout layout(like);
    const Memory memory = where(like);
    const std::size_t bytes = layout.bytes * sets;
    void* const block =
        memory_
            .emplace_back(memory == Memory::gpu      ? cuda::allocate(device.index, bytes)
                          : memory == Memory::pinned ? cuda::allocate_pinned(device.index, bytes)
                                                     : allocate_on_host(bytes))
            .get();
    const bool takes_noise = is_input && (pixels == Pixels::noise || like.data == nullptr);
    const Image made = takes_noise ? noise(like.shape()) : Image();
    for (int set = 0; set < sets; ++set) {
      const View view = layout.place(like, offset(block, static_cast<std::ptrdiff_t>(set * layout.bytes)),
                                     memory == Memory::gpu ? device : Device::cpu());
      if (is_input) copy(set > 0 ? views[0].back() : takes_noise ? made.view() : like, view, nullptr);
      views[set].push_back(view);
    }
  });

  main_inputs_.reserve(sets);
  for (const std::vector<View>& set : views) {
    auto next = set.begin();
    std::vector<ConstView>& main =
        main_inputs_.emplace_back(original.input.views.begin(), original.input.views.end());
    for (ConstView& view : main) view = view.width != 0 ? *next++ : view;
    Call& call = calls_.emplace_back(original);
    call.input.views = main;
    for (auto& [name, view] : call.options.inputs) view = *next++;
    call.output = *next++;
    for (auto& [name, view] : call.options.outputs) view = *next++;
    call.options.device = device;
    call.options.stream = nullptr;
    call.options.status.reset();
    call.options.interrupt = nullptr;
  }
}

std::size_t BenchBuffers::bytes_of(const Call& call) {
  std::size_t bytes = 0;
  for_each_view(call, [&](const ConstView& view, bool) { bytes += Layout(view).bytes; });
  return bytes;
}

}  // namespace pf::api
