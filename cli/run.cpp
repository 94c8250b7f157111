// pixfuse run: a batch, with its progress and its failures on standard error.
#include <algorithm>

#include "commands.hpp"
#include "progress.hpp"
#include "report.hpp"
#include "signals.hpp"

namespace pf::cli {

int run(const JobArgs& args) {
  handle_signals();
  BatchJob job = make_job(args, pipeline_source(args));
  int status = 0;
  std::optional<ProgressLine> line(std::in_place);
  job.on_progress = [&](const BatchProgress& progress) { line->update(progress); };
  job.on_error = [&](const Error& error) {
    if (line->counts_frames()) line.emplace();  // Those of the input that has failed.
    status = std::max(status, report(error));
  };
  const auto [inputs, skipped, failed] = run_batch(job);
  line.reset();

  using words::with_commas;
  if (skipped > 0)
    say_note(
        fmt::format("{} of {} skipped, as the output exists", with_commas(skipped), with_commas(inputs)));
  if (failed > 0 && inputs > 1)
    say(fmt::format("{} of {} inputs failed", with_commas(failed), with_commas(inputs)));
  return status;
}

}  // namespace pf::cli
