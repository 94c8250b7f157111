// Runs all inputs side by side, and counts those that fail.
#include "batch/batch.hpp"

#include <atomic>

#include "api/internal.hpp"
#include "base/host_shortage.hpp"
#include "batch/patterns.hpp"

namespace pf::batch {
namespace {

/// Makes the handler take the lock.
template <class Event>
void serialize(std::function<void(const Event&)>& handler, std::mutex& mutex) {
  if (!handler) return;
  handler = [&mutex, inner = std::move(handler)](const Event& event) {
    const std::scoped_lock lock(mutex);
    inner(event);
  };
}

BatchResult run(BatchJob job) {
  std::mutex mutex;
  if (!job.on_error) job.on_error = [](const Error& error) { throw error; };
  if (!job.on_progress) job.on_progress = [](const BatchProgress&) {};
  serialize(job.on_note, mutex);
  serialize(job.on_error, mutex);
  serialize(job.on_progress, mutex);

  if (job.device == Device::automatic() && api::runner_of(job.pipeline).needs_gpu())
    job.device = Device::cuda();
  check_options(job);
  check_inputs(job);
  auto [images, unreadable] = survey(job);
  BatchResult result;
  if (!images.empty() || job.inputs.empty()) {
    require_usable(job.device);
    result = Batch(job, std::move(images)).run();
  }
  result.inputs += unreadable;
  result.failed += unreadable;
  return result;
}

}  // namespace

Batch::Batch(const BatchJob& job, std::vector<Found> inputs) : job(job), tasks(job, std::move(inputs)) {
  std::vector<Named<io::Place>> shared = further_places(job, tasks.all().front().input);
  for (std::size_t i = shared.size(); i-- > 0;) {
    if (has_fields(job.further_inputs[i].value)) shared.erase(shared.begin() + static_cast<int>(i));
  }
  further.load(shared, decoding_for(job), [](const std::string&, const io::Decoded&) { return nullptr; });
}

BatchResult Batch::run() {
  const std::size_t total = tasks.all().size();
  std::atomic<std::size_t> skipped = 0, failed = 0;
  BatchProgress progress{.total = total};
  if (total > 1) job.on_progress(progress);
  scheduler.run(total, [&](std::size_t index) {
    try {
      if (tasks.all()[index].is_done || !run_task(*this, index)) ++skipped;
    } catch (const io::PipeClosed&) {  // NOLINT(bugprone-empty-catch): its reader has had enough.
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::device) throw;  // The next input would fare no better.
      ++failed;
      job.on_error(error);
    }
    const std::scoped_lock lock(mutex_);
    ++progress.done;
    if (total > 1) job.on_progress(progress);
  });
  return {total, skipped, failed};
}

void Batch::note_once(const io::Place& place, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (!text.empty() && noted_.insert(text).second) io::notes_about(place, job.on_note)(text);
}

}  // namespace pf::batch

pf::BatchResult pf::run_batch(const BatchJob& job) {
  return reporting_shortage([&] { return batch::run(job); });
}
