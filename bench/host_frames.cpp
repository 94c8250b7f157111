// Times whole calls by the host's clock, beside the ways that people write by hand.
#include <array>
#include <cstring>
#include <stdexcept>

#include "cuda/driver/modules.hpp"
#include "cuda/driver/stream.hpp"
#include "host.hpp"
#include "inputs.hpp"
#include "pixfuse/queue.hpp"
#include "result.hpp"
#include "subject.hpp"

namespace pf::bench {
namespace {

const char* const hand_source =
#include "hand.cu.inc"
    ;

constexpr Device gpu = Device::cuda();
constexpr int many_frames = 200;
constexpr int ring_frames = 6;

/// The median microseconds of each. They take turns, so that a drifting machine hits all alike. Each call
/// follows one of its own kind, as in a loop over frames, and `settle`.
std::vector<double> race(
    int replays, const std::vector<std::function<void()>>& entrants,
    const std::function<void()>& settle = [] {}) {
  std::vector<std::vector<double>> times(entrants.size());
  for (int replay = 0; replay < replays; ++replay) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      entrants[i]();
      settle();
      times[i].push_back(microseconds_of(entrants[i]));
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

/// A stream and a frame on the GPU, with the hand-written kernel.
class ByHand {
 public:
  explicit ByHand(const Shape& shape)
      : frame_(shape, gpu), kernel_(cuda::load_function(cuda::Gpu::get(0), hand_source, "matrix_direct")) {}

  const cuda::Stream stream;

  [[nodiscard]] View frame() { return frame_; }

  void upload(const Image& from) { stream.copy(from.data(), frame_.data(), frame_.bytes()); }
  void download(Image& to) { stream.copy(frame_.data(), to.data(), frame_.bytes()); }

  void launch() {
    constexpr int block = 128;
    void* data = frame_.data();
    int threads = frame_.width() * frame_.height() / 16;
    std::array<void*, 3> arguments{static_cast<void*>(&data), static_cast<void*>(&data), &threads};
    cuda::check(driver_.launch(kernel_.handle, (threads + block - 1) / block, 1, 1, block, 1, 1, 0,
                               stream.handle(), arguments.data(), nullptr),
                "launching a kernel");
  }

  void start(const Image& from, Image& to) {
    upload(from);
    launch();
    download(to);
  }

 private:
  const cuda::Driver& driver_ = cuda::driver();
  Image frame_;
  cuda::Function kernel_;
};

class HostFrames {
 public:
  explicit HostFrames(int replays) : replays_(replays) {
    for (int i = 0; i < ring_frames; ++i) {
      std::memcpy(inputs_.emplace_back(Image::pinned(shape_)).data(), pixels_.data(), pixels_.size());
      outputs_.push_back(Image::pinned(shape_));
    }
  }

  /// The frame copied up and down at once, among many.
  double floor() {
    return race(replays_, {[&] {
                  for (int i = 0; i < many_frames; ++i) {
                    hands_[0].upload(inputs_[i % ring_frames]);
                    hands_[1].download(outputs_[i % ring_frames]);
                  }
                  for (const ByHand& hand : hands_) hand.stream.wait();
                }})[0] /
           many_frames;
  }

  HostResult many_pinned(double floor) {
    FrameQueue queue(pipeline_);
    const auto queued = [&] {
      for (int i = 0; i < many_frames; ++i) {
        queue.submit(inputs_[i % ring_frames], outputs_[i % ring_frames], {.device = gpu},
                     [](const std::exception_ptr& error) {
                       if (error) std::rethrow_exception(error);
                     });
      }
      queue.wait();
    };
    const auto three_streams = [&] {
      for (int i = 0; i < many_frames; ++i)
        hands_.at(i % hands_.size()).start(inputs_[i % ring_frames], outputs_[i % ring_frames]);
      for (const ByHand& hand : hands_) hand.stream.wait();
    };
    const std::vector<double> times = race(replays_, {queued, three_streams});
    for (Image& output : outputs_) check(queued, output);
    return {"many pinned frames, each", times[0] / many_frames, times[1] / many_frames, 1.08 * floor};
  }

  HostResult one_pinned(double floor) {
    HostResult result = one_frame("one pinned frame", inputs_[0], outputs_[0]);
    result.limit = 1.5 * floor;
    return result;
  }

  HostResult one_pageable() {
    Image output(shape_);
    HostResult result = one_frame("one pageable frame", Image::copy_of(inputs_[0]), output);
    result.limit = *result.by_hand / 2;
    return result;
  }

  HostResult warm_run() {
    constexpr int calls = 200;  // Too few to fill the stream, so that none waits for the GPU.
    ByHand& hand = hands_[0];
    const View frame = hand.frame();
    const View other = hands_[1].frame();
    const RunOptions options{.stream = hand.stream.handle()};
    const auto repeated = [](auto call) {
      return [call] {
        for (int i = 0; i < calls; ++i) call();
      };
    };
    const std::vector<double> times = race(
        replays_, {repeated([&] { pipeline_.run(frame, other, options); }), repeated([&] { hand.launch(); })},
        [&] { hand.stream.wait(); });
    return {"a warm run on device views", times[0] / calls, times[1] / calls, 1.5 * times[1] / calls};
  }

 private:
  HostResult one_frame(const std::string& name, const Image& input, Image& output) {
    const auto ours = [&] { pipeline_.run(input, output, {.device = gpu}); };
    const auto serial = [&] {
      hands_[0].start(input, output);
      hands_[0].stream.wait();
    };
    const std::vector<double> times = race(5 * replays_, {ours, serial});
    check(ours, output);
    return {name, times[0], times[1]};
  }

  void check(const std::function<void()>& work, Image& output) const {
    auto* const bytes = static_cast<std::byte*>(output.data());
    std::fill_n(bytes, output.bytes(), unwritten);
    work();
    check_result(frames_.out, {bytes, bytes + output.bytes()}, expected_, exact);
  }

  int replays_;
  Workload row_ = select_workloads({"matrix-1080p"}).front();
  Shape shape_ = row_.input;
  Pipeline pipeline_ = pipeline_of(row_);
  Frames frames_ = frames_of(row_, pipeline_);
  Bytes pixels_ = input_buffer(row_, frames_);
  Bytes expected_ = run_on_host(pipeline_, frames_, pixels_, Device::cpu());
  std::vector<Image> inputs_, outputs_;
  std::array<ByHand, 3> hands_{ByHand(shape_), ByHand(shape_), ByHand(shape_)};
};

}  // namespace

std::vector<HostResult> measure_host_frames(int replays) {
  const cuda::Gpu::Scope scope(cuda::Gpu::get(0));
  HostFrames frames(replays);
  const double floor = frames.floor();
  return {{"the floor: up and down at once", floor},
          frames.many_pinned(floor),
          frames.one_pinned(floor),
          frames.one_pageable(),
          frames.warm_run()};
}

}  // namespace pf::bench
