// One input of `pixfuse run`, from its file to its outputs.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "crew.hpp"
#include "devices.hpp"
#include "heritage.hpp"
#include "tasks.hpp"
#include "timeline.hpp"

namespace pf::cli {

/// What the tasks of a run share, on whichever threads they are.
class Batch {
 public:
  Batch(const Job& job, const RunArgs& args, std::vector<Found> inputs);

  /// Once, however many files it holds for.
  void note_once(const io::Place& place, const std::string& text);

  const Job& job;
  const RunArgs& args;
  Tasks tasks;
  Crew crew{args.job.threads, args.memory};
  DeviceChooser chooser{job.options.device};
  const Timeline timeline{job};
  const Heritage heritage{job.pipeline, args.keep_metadata};
  FurtherImages further;  ///< Those that serve every task, each of which starts with a copy.

 private:
  std::mutex noted_mutex_;
  std::set<std::string> noted_;
};

/// False if --skip-existing has left nothing to write.
bool run_task(Batch& batch, std::size_t index);

}  // namespace pf::cli
