// A run has a word of its own, unless it borrows that of the caller's Status.
#include "runtime/status.hpp"

#include <atomic>
#include <list>
#include <mutex>
#include <utility>

#include "base/fail.hpp"
#include "base/host_shortage.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf {
namespace {

void check_and_clear(std::uint32_t& word, int max_steps, std::string_view run = "") {
  if (std::atomic_ref(word).exchange(0) == 0) return;
  fail(Error::Kind::run,
       "{}a pixel has used up its budget of {} loop steps, so the output is unfinished; look for a loop that "
       "never ends, or raise max_steps",
       run, with_commas(max_steps));
}

/// The asynchronous runs without a Status that may yet set their words.
class UnreportedRuns {
 public:
  std::shared_ptr<std::uint32_t> add(const device::Device& device, bool is_captured,
                                     const RunOptions& options) {
    const Device gpu = device.id();
    // A graph keeps its word for good, so all graphs share one.
    const std::scoped_lock lock(mutex_);
    const auto is_shared = [&](const Entry& entry) {
      return is_captured && entry.is_captured && entry.gpu == gpu && entry.max_steps == options.max_steps;
    };
    if (const auto found = std::ranges::find_if(entries_, is_shared); found != entries_.end())
      return found->word;
    entries_.push_back({gpu, device.shared_word(), options.max_steps, is_captured});
    is_empty_ = false;
    return entries_.back().word;
  }

  void check(Device gpu) {
    if (is_empty_) return;
    const std::scoped_lock lock(mutex_);
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      const bool has_ended = entry->word.use_count() == 1;
      if (std::atomic_ref(*entry->word).load() == 0) {
        entry = has_ended ? entries_.erase(entry) : std::next(entry);
      } else if (entry->gpu != gpu) {
        ++entry;
      } else {
        // The rest of that run's pixels would set the word again.
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the entry may be erased.
        const Entry failed = *entry;
        if (!failed.is_captured) entries_.erase(entry);
        return check_and_clear(*failed.word, failed.max_steps,
                               fmt::format("in an earlier run on {}, ", gpu.name()));
      }
    }
    is_empty_ = entries_.empty();
  }

 private:
  struct Entry {
    Device gpu;
    std::shared_ptr<std::uint32_t> word;
    int max_steps;
    bool is_captured;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::atomic<bool> is_empty_ = true;
};

UnreportedRuns& unreported_runs() {
  static auto& runs = *new UnreportedRuns;
  return runs;
}

}  // namespace

struct Status::State {
  std::mutex mutex;
  std::shared_ptr<std::uint32_t> word;  ///< Null until a run needs it, so that a Status needs no GPU.
  int max_steps = 0;                    ///< Of the last such run.
};

class StatusAccess {
 public:
  static std::shared_ptr<std::uint32_t> word_for(const Status& status, const device::Device& device,
                                                 int max_steps) {
    Status::State& state = *status.state_;
    const std::scoped_lock lock(state.mutex);
    if (!state.word) state.word = device.shared_word();
    state.max_steps = max_steps;
    return state.word;
  }
};

Status::Status() : state_(reporting_shortage([] { return std::make_shared<State>(); })) {}

void Status::check() const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->word) check_and_clear(*state_->word, state_->max_steps);
}

namespace runtime {

OverrunWatch::OverrunWatch(const device::Device& device, device::Queue& queue, const RunOptions& options,
                           bool waits)
    : queue_(queue),
      max_steps_(options.max_steps),
      word_(waits            ? device.shared_word()
            : options.status ? StatusAccess::word_for(*options.status, device, max_steps_)
                             : unreported_runs().add(device, queue.is_captured(), options)) {}

/// Also when a run fails halfway, kernels may be under way that must not write to the word's next owner.
OverrunWatch::~OverrunWatch() {
  if (word_) queue_.retain_until_done(word_);
}

void OverrunWatch::check() { check_and_clear(*std::exchange(word_, nullptr), max_steps_); }

void report_earlier_overrun(Device device) {
  if (on_gpu(device)) unreported_runs().check(device);
}

}  // namespace runtime
}  // namespace pf
