// Each has its original's strides and alignment, and so takes the same kernels.
#include "measure/bench_buffers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

#include "base/formats.hpp"
#include "base/host_memory.hpp"
#include "base/slabs.hpp"
#include "base/views.hpp"
#include "runtime/devices.hpp"

namespace pf::measure {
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
    const auto start = [&](int p) {
      return p < count(starts) ? static_cast<std::byte*>(block) + starts[p] : nullptr;
    };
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
std::vector<std::uint32_t> noise(const Shape& shape) {
  std::uint32_t mask = ~0U;
  std::uint32_t base = 0;
  if (shape.format.type == SampleType::f32) std::tie(mask, base) = std::pair(0x00FFFFFF, 0x3E800000);
  if (shape.format.type == SampleType::f16) std::tie(mask, base) = std::pair(0x07FF07FF, 0x34003400);
  if (shape.format.type == SampleType::bf16) std::tie(mask, base) = std::pair(0x00FF00FF, 0x3E803E80);
  if (shape.format.type == SampleType::f64) std::tie(mask, base) = std::pair(0x001FFFFF, 0x3FD00000);
  if (shape.format.type == SampleType::i32) mask = 0xFF;
  if (shape.format.type == SampleType::u16 && !shape.format.high_bits)
    mask = ((1U << bit_depth(shape.format)) - 1) * 0x10001;
  std::vector<std::uint32_t> words(ceil_div(dense_bytes(shape), sizeof(std::uint32_t)));
  std::mt19937 random;
  for (std::uint32_t& word : words) word = base + (static_cast<std::uint32_t>(random()) & mask);
  return words;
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
                           const std::function<Memory(const ConstView&)>& where)
    : is_list_(original.input.is_list) {
  const device::Device& owner = runtime::open_device(device);
  std::vector<std::vector<View>> views(sets);
  for_each_view(original, [&](const ConstView& like, bool is_input) {
    const Layout layout(like);
    const Memory memory = where(like);
    const std::size_t bytes = layout.bytes * sets;
    void* const block = memory_
                            .emplace_back(memory == Memory::gpu      ? owner.allocate(bytes)
                                          : memory == Memory::pinned ? owner.allocate_pinned(bytes)
                                                                     : allocate_on_host(bytes))
                            .get();
    const bool takes_noise = is_input && (pixels == Pixels::noise || like.data == nullptr);
    std::vector<std::uint32_t> made = takes_noise ? noise(like.shape()) : std::vector<std::uint32_t>();
    const ConstView source = takes_noise ? dense_view(like.shape(), {}, made.data()).resolved() : like;
    for (int set = 0; set < sets; ++set) {
      const View view = layout.place(like, static_cast<std::byte*>(block) + set * layout.bytes,
                                     memory == Memory::gpu ? device : Device::cpu());
      if (is_input) runtime::copy_view(set > 0 ? views[0].back() : source, view, nullptr);
      views[set].push_back(view);
    }
  });

  for (const std::vector<View>& set : views) {
    auto next = set.begin();
    auto& [main, output, options] = sets_.emplace_back(
        Set{{original.input.views.begin(), original.input.views.end()}, {}, original.options});
    for (ConstView& view : main) view = view.width != 0 ? *next++ : view;
    for (auto& [name, view] : options.inputs) view = *next++;
    output = *next++;
    for (auto& [name, view] : options.outputs) view = *next++;
    options.stream = nullptr;
    options.status.reset();
    options.interrupt = nullptr;
  }
}

std::size_t BenchBuffers::bytes_of(const Call& call) {
  std::size_t bytes = 0;
  for_each_view(call, [&](const ConstView& view, bool) { bytes += Layout(view).bytes; });
  return bytes;
}

}  // namespace pf::measure
