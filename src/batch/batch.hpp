// What the tasks of `pixfuse run` share, on whichever threads they are.
#pragma once

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <string>

#include "batch/inputs.hpp"
#include "batch/patterns.hpp"
#include "batch/task_scheduler.hpp"
#include "batch/tasks.hpp"
#include "batch/timeline.hpp"
#include "console.hpp"
#include "devices.hpp"
#include "io/metadata_policy.hpp"

namespace pf::cli {

class Batch {
 public:
  Batch(const Job& job, const RunArgs& args, std::vector<Found> inputs);

  /// Once, however many files it holds for.
  void note_once(const io::Place& place, const std::string& text);

  const Job& job;
  const RunArgs& args;
  Tasks tasks;
  TaskScheduler scheduler{args.job.threads, args.memory};
  measure::DeviceChooser chooser{};
  const Timeline timeline{job};
  const MetadataPolicy metadata_policy{job.pipeline, args};
  FurtherImages further;  ///< Those that serve every task, each of which starts with a copy.

 private:
  std::mutex noted_mutex_;
  std::set<std::string> noted_;
};

inline Batch::Batch(const Job& job, const RunArgs& args, std::vector<Found> inputs)
    : job(job), args(args), tasks(job, args, std::move(inputs)) {
  std::vector<Named<io::Place>> shared_places = further_places(job, tasks.all().front().input_path());
  for (std::size_t i = shared_places.size(); i-- > 0;) {
    if (has_fields(job.further[i].value)) shared_places.erase(shared_places.begin() + static_cast<int>(i));
  }
  further.load(shared_places, decoding_for(args.job));
}

inline void Batch::note_once(const io::Place& place, const std::string& text) {
  const std::scoped_lock lock(noted_mutex_);
  if (!text.empty() && noted_.insert(text).second) say_note(fmt::format("{}: {}", place.name, text));
}

}  // namespace pf::cli
