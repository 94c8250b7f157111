// What the tasks of a batch share, on whichever threads they are.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "batch/further_inputs.hpp"
#include "batch/task_scheduler.hpp"
#include "batch/tasks.hpp"
#include "batch/timeline.hpp"
#include "measure/estimate.hpp"

namespace pf::batch {

/// Its locks, and those of its parts, are out of the reach of a forked child, which lacks the batch's
/// threads.
class Batch {
 public:
  /// The job has handlers for errors and progress, which any thread may call.
  Batch(const BatchJob& job, std::vector<Found> inputs);

  /// Reports each task that fails.
  BatchResult run();

  /// Once, however many files it holds for.
  void note_once(const io::Place& place, const std::string& text);

  const BatchJob& job;
  Tasks tasks;
  TaskScheduler scheduler{job.threads, job.memory};
  measure::DeviceChooser chooser{};
  const Timeline timeline{job};
  const io::WriterSettings writing{job.pipeline, job.write, job.fps, job.frames != 0,
                                   std::bind_front(&Batch::note_once, this)};
  const io::ColorPolicy colors{job.pipeline, job.read};
  FurtherInputs further;  ///< Those that serve every task, each of which starts with a copy.

 private:
  std::mutex mutex_;
  std::set<std::string> noted_;
};

/// Takes one input from its file to its outputs. False if `skip_existing` has left nothing to write.
bool run_task(Batch& batch, std::size_t index);

}  // namespace pf::batch
