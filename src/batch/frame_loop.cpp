// This thread reads into a ring of frames, and a frame queue's threads compute and write.
#include "batch/frame_loop.hpp"

#include <array>
#include <atomic>

#include "base/views.hpp"
#include "pixfuse/queue.hpp"

namespace pf::batch {
namespace {

struct Slot {
  Device device;
  Image input;
  std::vector<Image> further, results;

  void suit(Device wanted, const io::FrameReader& reader, std::span<const Named<Shape>> outputs) {
    if (!results.empty() && (on_gpu(device) || !on_gpu(wanted))) return;
    device = wanted;
    const auto allocate = [&](const Shape& shape) {
      return on_gpu(device) ? Image::pinned(shape, device) : Image(shape);
    };
    if (reader.is_video()) input = allocate(reader.view().shape());
    results.clear();
    for (const auto& [name, shape] : outputs) results.push_back(allocate(shape));
  }
};

}  // namespace

void frame_loop(const io::FrameReader& reader, const Pipeline& pipeline,
                std::span<const Named<Shape>> outputs, const FrameSteps& steps) {
  std::array<Slot, frames_in_flight> ring;
  std::atomic<bool> has_failed = false;
  FrameQueue queue(pipeline, frames_in_flight - 1);
  for (std::size_t turn = 0; !has_failed; ++turn) {
    Slot& slot = ring.at(turn % ring.size());
    const Device device = steps.choose_device();
    slot.suit(device, reader, outputs);
    if (!steps.advance(slot.input)) break;
    RunOptions options;
    std::tie(options, slot.further) = steps.options();
    options.device = device;
    for (std::size_t i = 0; i + 1 < outputs.size(); ++i)
      options.outputs.push_back({outputs[i].name, slot.results[i]});
    queue.submit(reader.view(), slot.results.back(), std::move(options),
                 [&, number = reader.number(), tag = reader.tag()](const std::exception_ptr& error) {
                   if (has_failed) return;
                   try {
                     steps.deliver(number, tag, error, slot.results);
                   } catch (...) {
                     has_failed = true;
                     throw;
                   }
                 });
  }
  queue.wait();
}

}  // namespace pf::batch
