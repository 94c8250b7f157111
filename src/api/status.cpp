// A run that waits has a word of its own. An asynchronous one borrows that of the caller's Status.
#include "api/status.hpp"

#include <atomic>
#include <mutex>
#include <utility>

#include "api/host_shortage.hpp"
#include "backend/cuda/memory.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf {
namespace {

void check_and_clear(std::uint32_t& word, int max_steps) {
  if (std::atomic_ref(word).exchange(0) == 0) return;
  fail(Error::Kind::run,
       "a pixel has used up its budget of {} loop steps, so the output is unfinished; look for a loop that "
       "never ends, or raise max_steps",
       with_commas(max_steps));
}

}  // namespace

struct Status::State {
  std::mutex mutex;
  std::shared_ptr<std::uint32_t> word;  ///< Null until a run needs it, so that a Status needs no GPU.
  int max_steps = 0;                    ///< Of the last such run.
};

class StatusAccess {
 public:
  static std::shared_ptr<std::uint32_t> word_for(const Status& status, Device device, int max_steps) {
    Status::State& state = *status.state_;
    const std::scoped_lock lock(state.mutex);
    if (!state.word) state.word = cuda::mapped_word(device.index);
    state.max_steps = max_steps;
    return state.word;
  }
};

Status::Status() : state_(api::reporting_shortage([] { return std::make_shared<State>(); })) {}

void Status::check() const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->word) check_and_clear(*state_->word, state_->max_steps);
}

namespace api {

OverrunWatch::OverrunWatch(Device device, const RunOptions& options, bool waits)
    : device_(device), options_(options), waits_(waits) {
  if (waits) {
    word_ = on_gpu(device) ? cuda::mapped_word(device.index) : std::make_shared<std::uint32_t>(0);
  } else if (options.status) {
    word_ = StatusAccess::word_for(*options.status, device, options.max_steps);
  }
}

/// Also when a run fails halfway, kernels may be under way that must not write to the word's next owner.
OverrunWatch::~OverrunWatch() {
  if (word_ && on_gpu(device_)) cuda::keep_until_done(device_.index, word_, options_.stream);
}

void OverrunWatch::finish() {
  if (!waits_) return;
  if (on_gpu(device_)) cuda::wait(device_.index, options_.stream);
  check_and_clear(*std::exchange(word_, nullptr), options_.max_steps);
}

}  // namespace api
}  // namespace pf
