// Plans slices that fit and that spoil nothing for each other, and deals them out to ferries.
#include "runtime/relay.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdint>

#include "base/arithmetic.hpp"
#include "base/slabs.hpp"
#include "cpu/threads.hpp"
#include "cuda/driver/memory.hpp"
#include "cuda/driver/transfer_lane.hpp"
#include "runtime/aliasing.hpp"
#include "runtime/partition.hpp"
#include "runtime/transfer_size.hpp"

namespace pf::api {
namespace {

using cuda::TransferLane;
using plan::Box;

/// One stream for each direction and one for kernels would do. More leave no gap between copies.
constexpr int usual_streams = 4;
constexpr int max_streams = 16;
/// Larger slices move no faster.
constexpr double usual_slice_bytes = 16 << 20;
/// So that one fits a ferry's buffer, halo and all.
constexpr double pageable_slice_bytes = 0.8 * TransferLane::buffer_bytes;
/// Asking how much memory is free takes as long as moving a frame, so a run that needs less does not ask.
constexpr std::size_t surely_free = std::size_t{128} << 20U;

std::size_t bytes_in(const ConstView& view, const Box& box) {
  return dense_bytes({box.width(), box.height(), view.format, view.batch});
}

/// One thread copies at a fifth of the link's speed.
void copy_on_threads(const Slab& slab, int limit) {
  constexpr std::ptrdiff_t piece_bytes = 16 << 10;
  constexpr int max_threads = 16;
  std::vector<Slab> pieces;
  for_each_piece(slab, piece_bytes, [&](const Slab& piece) { pieces.push_back(piece); });
  std::atomic<int> next = 0;
  cpu::run_threads(cpu::threads_up_to(std::min(count(pieces) / 2, max_threads), limit), [&] {
    for (int i = next++; i < count(pieces); i = next++) copy_on_host(pieces[i]);
  });
}

class Relay {
 public:
  Relay(Run& run, const Box& box, const Launcher& launcher, Staging& staging, Device gpu, bool has_company)
      : run_(run),
        box_(box),
        launcher_(launcher),
        staging_(staging),
        gpu_(gpu),
        cargo_(transfer_size_of(run, box, gpu)) {
    const int asked = launcher.options.slices;
    const int for_speed = has_company && cargo_.pageable == 0 ? 1 : usual_slices(run, cargo_, gpu);
    const auto for_size = static_cast<int>(std::ceil(
        std::max((cargo_.up + cargo_.down) / usual_slice_bytes, cargo_.pageable / pageable_slice_bytes)));
    wanted_ = asked != 0 ? asked : std::max(for_speed, for_size);
    streams_ = std::min(wanted_, asked != 0 ? max_streams : usual_streams);
  }

  void operator()() {
    std::vector<Slice> slices = plan();
    while (set_inputs_aside(slices)) slices = plan();
    const auto largest = [&](auto bytes) {
      return std::invoke(bytes, *std::ranges::max_element(slices, {}, bytes));
    };
    workspace_bytes_ = largest(&Slice::stand_in_bytes);
    if (is_dry()) {
      for (Slice& slice : slices) carry(slice, nullptr);
      return;
    }
    const std::size_t each = std::max<std::size_t>(workspace_bytes_ + largest(&Slice::temporary_bytes), 1);
    const auto streams = static_cast<int>(std::clamp<std::size_t>(room() / each, 1, streams_));
    deal(count(slices), streams, [&](TransferLane& ferry, int i) { carry(slices[i], &ferry); });
  }

 private:
  [[nodiscard]] bool is_dry() const { return launcher_.purpose != Purpose::run; }

  /// The GPU memory that is left for slices.
  [[nodiscard]] std::size_t room() const {
    const std::size_t cap = launcher_.options.max_gpu_bytes;
    const std::size_t all = std::min(cap != 0 ? cap : SIZE_MAX, free_.value_or(SIZE_MAX));
    return all - std::min(all, staging_.gpu_bytes());
  }

  void expect_to_need(std::size_t bytes) {
    if (!free_ && bytes > surely_free) free_ = cuda::free_bytes(gpu_.index) / 8 * 7;
  }

  std::vector<Slice> plan() {
    std::vector<Slice> slices = cut(run_, box_, wanted_);
    if (launcher_.options.slices == 0 && repeats_work(slices)) slices = cut(run_, box_, run_.inputs.batch);
    expect_to_need(std::ranges::max_element(slices, {}, &Slice::gpu_bytes)->gpu_bytes() * streams_);
    return fit(run_, std::move(slices), room() / std::min(streams_, usual_streams), room());
  }

  /// As when a turn by half a right angle follows a blur, so that each band needs much of the blur.
  [[nodiscard]] bool repeats_work(const std::vector<Slice>& slices) const {
    std::size_t sliced = 0;
    for (const Slice& slice : slices) sliced += slice.temporary_bytes;
    return count(slices) > run_.inputs.batch && sliced > 3 * temporary_bytes(run_);
  }

  /// Whether some slice would overwrite what another has yet to read of that input of a slice.
  [[nodiscard]] bool is_at_risk(const Slice& slice, int input) const {
    const ConstView& whole = run_.inputs[slice.number_in(run_, input)];
    return std::ranges::any_of(run_.outputs, [&](const View& output) {
      if (!touches(whole, {&output, 1})) return false;
      const bool keeps_to_itself =
          run_.outputs.size() == 1 && hull(slice.box_read(input), slice.box) == slice.box;
      return !same_pixels(whole, output) || !keeps_to_itself;
    });
  }

  /// Makes one copy, ahead of all slices, of each input that is at risk or that they would upload again and
  /// again. Says whether there was any.
  bool set_inputs_aside(const std::vector<Slice>& slices) {
    if (slices.size() == 1) return false;
    struct Use {
      Box read;
      std::size_t uploaded = 0;
      bool at_risk = false;
    };
    std::vector<Use> uses(run_.inputs.size());
    for (const Slice& slice : slices) {
      for (int i = 0; i < slice.run.inputs.size(); ++i) {
        Use& use = uses[slice.number_in(run_, i)];
        const Box read = slice.box_read(i);
        if (read.empty()) continue;
        use.read = hull(use.read, read);
        use.at_risk = use.at_risk || is_at_risk(slice, i);
        if (!on_gpu(slice.run.inputs[i].device)) use.uploaded += bytes_in(slice.run.inputs[i], read);
      }
    }
    bool any = false;
    is_aside_.resize(uses.size());
    for (int i = 0; i < count(uses); ++i) {
      const auto& [read, uploaded, at_risk] = uses[i];
      if (!at_risk && (read.empty() || uploaded / 3 * 2 <= bytes_in(run_.inputs[i], read))) continue;
      if (is_aside_[i] || !set_aside(i, read, at_risk)) continue;
      is_aside_[i] = true;
      any = true;
    }
    return any;
  }

  bool set_aside(int number, const Box& read, bool must) {
    ConstView& input = run_.inputs[number];
    expect_to_need(bytes_in(input, read));
    if (on_gpu(input.device)) {
      input = staging_.bring(input, read, "input");
    } else if (bytes_in(input, read) <= room() / 4 * 3) {
      const auto [whole, part] = staging_.allocate(input.shape(), read, gpu_);
      if (!is_dry()) upload_all(part_of(input, read), part, cargo_.pinned_inputs[number]);
      input = whole;
    } else if (must) {
      const auto [whole, part] = staging_.allocate(input.shape(), all_of(input.shape()), Device::cpu());
      if (!is_dry()) {
        cuda::wait(gpu_.index, launcher_.stream);
        for_each_slab(input, part,
                      [&](const Slab& slab) { copy_on_threads(slab, launcher_.options.threads); });
      }
      input = whole;
      cargo_.pinned_inputs[number] = false;
      cargo_.pageable += static_cast<double>(bytes_in(input, read));
    } else {
      return false;
    }
    return true;
  }

  void upload_all(const ConstView& from, const View& to, bool pinned) const {
    std::vector<Slab> pieces;
    for_each_slab(from, to, [&](const Slab& slab) {
      for_each_piece(slab, pinned ? PTRDIFF_MAX / 2 : TransferLane::buffer_bytes / 2,
                     [&](const Slab& piece) { pieces.push_back(piece); });
    });
    deal(count(pieces), usual_streams, [&](TransferLane& ferry, int i) { ferry.upload(pieces[i], pinned); });
  }

  /// This thread alone calls the driver, where several would only wait for each other.
  void deal(int tasks, int streams, const auto& perform) const {
    const cuda::Gpu& gpu = cuda::Gpu::get(gpu_.index);
    const cuda::Gpu::Scope scope(gpu);
    cuda::wait(gpu_.index, launcher_.stream);
    streams = std::min(streams, tasks);
    const auto copy = [threads = launcher_.options.threads](const Slab& slab) {
      copy_on_threads(slab, threads);
    };
    std::vector<TransferLane::Hired> ferries;
    ferries.reserve(streams);
    for (int i = 0; i < tasks; ++i) {
      if (i < streams) ferries.push_back(TransferLane::hire(gpu, copy));
      if (cargo_.pageable > 0) ferries[i % streams]->finish();
      perform(*ferries[i % streams], i);
    }
    for (int i = tasks - streams; i < tasks; ++i) ferries[i % streams]->finish();
  }

  /// Without a ferry, it only visits the launches.
  void carry(Slice& slice, TransferLane* ferry) const {
    auto& [inputs, outputs, bounds] = slice.run;
    void* memory = ferry != nullptr ? ferry->workspace(workspace_bytes_) : nullptr;
    const auto take = [&](const BoxBuffer& stand_in) {
      return ferry != nullptr
                 ? std::exchange(memory, offset(memory, static_cast<std::ptrdiff_t>(stand_in.bytes())))
                 : nullptr;
    };
    for (const auto& [view, box, stand_in] : slice.uploads) {
      void* const place = take(stand_in);
      const bool pinned = cargo_.pinned_inputs[slice.number_in(run_, view)];
      if (ferry != nullptr) {
        for_each_slab(part_of(inputs[view], box), stand_in.part(place, gpu_, box),
                      [&](const Slab& slab) { ferry->upload(slab, pinned); });
      }
      inputs[view] = stand_in.whole(place, gpu_);
    }
    void* const first_output = memory;
    std::vector<View> targets = outputs;
    for (const Slice::Trip& trip : slice.downloads)
      targets[trip.view] = trip.stand_in.whole(take(trip.stand_in), gpu_);

    Launcher launcher = launcher_;
    if (ferry != nullptr) launcher.stream = ferry->stream();
    launcher.launch(bounds, inputs, targets);
    if (ferry == nullptr) return;

    memory = first_output;
    for (const auto& [view, box, stand_in] : slice.downloads) {
      void* const place = take(stand_in);
      if (box.empty()) continue;
      const bool pinned = cargo_.pinned_outputs[view];
      for_each_slab(stand_in.part(place, gpu_, box), part_of(outputs[view], box),
                    [&](const Slab& slab) { ferry->download(slab, pinned); });
    }
  }

  Run& run_;
  Box box_;
  const Launcher& launcher_;
  Staging& staging_;
  Device gpu_;
  TransferSize cargo_;
  int wanted_, streams_;
  std::vector<bool> is_aside_;       // For each input.
  std::optional<std::size_t> free_;  // Once the GPU has been asked.
  std::size_t workspace_bytes_ = 0;  // Of the largest slice, so that no ferry has to grow its own twice.
};

}  // namespace

void relay(Run& run, const Box& box, const Launcher& launcher, Staging& staging, Device gpu,
           bool has_company) {
  Relay(run, box, launcher, staging, gpu, has_company)();
}

}  // namespace pf::api
