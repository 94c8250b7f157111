// pixfuse run: all inputs side by side, with a report of those that fail.
#include <algorithm>
#include <mutex>

#include "base/strings.hpp"
#include "batch/task_run.hpp"
#include "io/atomic_files.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "signals.hpp"

namespace pf::cli {
namespace {

struct Tally {
  std::mutex mutex{};
  int status = 0;
  std::size_t failed = 0, skipped = 0;
};

void attempt(Batch& batch, std::size_t index, Tally& tally) try {
  if (!batch.tasks.all()[index].is_done && run_task(batch, index)) return;
  const std::scoped_lock lock(tally.mutex);
  ++tally.skipped;
} catch (const PipeClosed&) {
  return;
} catch (const Error& error) {
  if (error.kind() == Error::Kind::device) throw;  // The next input would fare no better.
  const std::scoped_lock lock(tally.mutex);
  tally.status = std::max(tally.status, report(error));
  ++tally.failed;
}

}  // namespace

int run(const RunArgs& args) {
  handle_signals();
  const Job job = make_job(args.job, pipeline_source(args.job));
  check_inputs(job, args.job);
  auto [images, unreadable_pictures, unreadable_folders] = survey(job, args);
  Tally tally{.status = unreadable_pictures + unreadable_folders > 0 ? exit_failure : 0,
              .failed = unreadable_pictures};
  std::size_t total = unreadable_pictures;
  if (!images.empty() || job.inputs.empty()) {
    if (job.options.device) require_usable(*job.options.device);
    Batch batch(job, args, std::move(images));
    const std::size_t tasks = batch.tasks.all().size();
    total += tasks;
    Progress progress("file", tasks);
    batch.scheduler.run(tasks, [&](std::size_t index) {
      attempt(batch, index, tally);
      progress.count();
    });
  }
  if (tally.skipped > 0)
    say_note(fmt::format("{} of {} skipped, as the output exists", with_commas(tally.skipped),
                         with_commas(total)));
  if (tally.failed > 0 && total > 1)
    say(fmt::format("{} of {} inputs failed", with_commas(tally.failed), with_commas(total)));
  return tally.status;
}

}  // namespace pf::cli
