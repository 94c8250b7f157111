// Each frame in flight has a thread, which runs it like any other and then waits its turn to report.
#include "pixfuse/queue.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include "api/internal.hpp"
#include "base/fail.hpp"
#include "base/fork_guard.hpp"
#include "base/host_shortage.hpp"
#include "base/worker_pool.hpp"
#include "runtime/runner.hpp"

namespace pf {

class FrameQueue::State {
 public:
  struct Frame {
    std::function<void(const Pipeline&, runtime::RunFlags)> work;
    Callback done;
  };

  State(Pipeline pipeline, std::int64_t depth) : pipeline_(std::move(pipeline)), depth_(depth) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    std::unique_lock lock(mutex_);
    frame_done_.wait(lock, [&] { return workers_ == 0; });
  }

  /// A forked child has none of the parent's threads, so it leaves their frames alone and starts afresh.
  static State& in_this_process(std::unique_ptr<State>& state) {
    const ForkGuard fork_guard;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (state->is_inherited()) {
      auto fresh = std::make_unique<State>(state->pipeline_, state->depth_);
      std::ignore = std::exchange(state, std::move(fresh)).release();
    }
    return *state;
  }

  [[nodiscard]] bool is_inherited() const { return process_ != getpid(); }

  void submit(Frame frame) {
    std::unique_lock lock(mutex_);
    frame_done_.wait(lock, [&] { return submitted_ - completed_ < depth_ || is_in_callback(); });
    if (workers_ < depth_) add_worker();
    waiting_.push_back(std::move(frame));
    ++submitted_;
  }

  void wait() {
    std::unique_lock lock(mutex_);
    if (is_in_callback())
      fail(Error::Kind::pipeline, "a callback cannot wait for its queue, which waits for it");
    frame_done_.wait(lock, [&] { return completed_ == submitted_; });
    if (escaped_) std::rethrow_exception(std::exchange(escaped_, nullptr));
  }

 private:
  static std::exception_ptr attempt(const auto& action) try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }

  [[nodiscard]] bool is_in_callback() const { return reporter_ == std::this_thread::get_id(); }

  void add_worker() try {
    start_task([this] { work(); });
    ++workers_;
  } catch (const std::system_error& error) {
    fail(Error::Kind::memory,
         "no thread can be started for another frame ({}); wait for those in flight, or free some memory",
         error.what());
  }

  void work() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      const std::int64_t number = submitted_ - std::ssize(waiting_);
      Frame frame = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      const std::exception_ptr error = attempt(
          [&] { std::exchange(frame.work, nullptr)(pipeline_, {.waits = true, .has_company = depth_ > 2}); });

      lock.lock();
      frame_done_.wait(lock, [&] { return completed_ == number; });
      reporter_ = std::this_thread::get_id();
      lock.unlock();
      const std::exception_ptr escaped = attempt([&] { std::exchange(frame.done, nullptr)(error); });
      lock.lock();
      reporter_ = {};
      if (!escaped_) escaped_ = escaped;
      ++completed_;
      frame_done_.notify_all();
    }
    --workers_;
    frame_done_.notify_all();
  }

  Pipeline pipeline_;
  std::int64_t depth_;
  pid_t process_ = getpid();
  std::mutex mutex_;
  std::condition_variable frame_done_;
  std::deque<Frame> waiting_;  // For a worker.
  std::int64_t submitted_ = 0, completed_ = 0, workers_ = 0;
  std::thread::id reporter_;  // The worker that is in a callback.
  std::exception_ptr escaped_;
};

class FrameQueueAccess {
 public:
  static void submit(FrameQueue& queue, FrameQueue::Callback done, auto work) {
    if (!done) fail(Error::Kind::pipeline, "the callback is empty; leave it out to get a future");
    reporting_shortage(
        [&] { FrameQueue::State::in_this_process(queue.state_).submit({std::move(work), std::move(done)}); });
  }
};

namespace {

std::future<void> future_of(const auto& submit) {
  return reporting_shortage([&] {
    const auto promise = std::make_shared<std::promise<void>>();
    std::future<void> future = promise->get_future();
    submit([promise](const std::exception_ptr& error) {
      error ? promise->set_exception(error) : promise->set_value();
    });
    return future;
  });
}

}  // namespace

FrameQueue::FrameQueue(Pipeline pipeline, int depth)
    : state_(reporting_shortage([&] { return std::make_unique<State>(std::move(pipeline), depth); })) {
  if (depth < 1) fail(Error::Kind::pipeline, "a queue's depth is {}; it must be at least 1", depth);
}

FrameQueue::FrameQueue(FrameQueue&&) noexcept = default;

FrameQueue& FrameQueue::operator=(FrameQueue&& other) noexcept {
  FrameQueue replaced(std::move(other));
  std::swap(state_, replaced.state_);
  return *this;
}

FrameQueue::~FrameQueue() {
  if (state_ && state_->is_inherited()) std::ignore = state_.release();
}

std::future<void> FrameQueue::submit(const ConstView& input, const View& output, RunOptions options) {
  return future_of([&](Callback done) { submit(input, output, std::move(options), std::move(done)); });
}

std::future<void> FrameQueue::submit(const EncodedList& files, const View& batch, RunOptions options) {
  return future_of([&](Callback done) { submit(files, batch, std::move(options), std::move(done)); });
}

void FrameQueue::submit(const ConstView& input, const View& output, RunOptions options, Callback done) {
  FrameQueueAccess::submit(
      *this, std::move(done),
      [=, options = std::move(options)](const Pipeline& pipeline, runtime::RunFlags flags) {
        const runtime::Call call{input, output, options};
        api::runner_of(pipeline).run(call, api::device_for(pipeline, call), flags);
      });
}

void FrameQueue::submit(const EncodedList& files, const View& batch, RunOptions options, Callback done) {
  FrameQueueAccess::submit(
      *this, std::move(done),
      [=, options = std::move(options)](const Pipeline& pipeline, runtime::RunFlags flags) {
        reporting_shortage([&] {
          const std::unique_ptr<api::EncodedRun> run = api::start_run(pipeline, files, batch, options);
          run->finish(api::runner_of(pipeline), {{{0, run->images(), batch, &options}}}, flags.waits);
        });
      });
}

void api::submit(FrameQueue& queue, std::function<void()> work, FrameQueue::Callback done) {
  FrameQueueAccess::submit(queue, std::move(done),
                           [work = std::move(work)](const Pipeline&, runtime::RunFlags) { work(); });
}

void FrameQueue::wait() {
  reporting_shortage([&] { return &State::in_this_process(state_); })->wait();
}

}  // namespace pf
