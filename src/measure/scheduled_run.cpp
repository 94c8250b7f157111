// It is the schedule that a real run would execute, with the boxes of its inputs worked out as well.
#include "measure/scheduled_run.hpp"

namespace pf::measure {

using runtime::Purpose;

ScheduledRun::ScheduledRun(const Runner& runner, const Call& call, Device device, Purpose purpose,
                           const device::Device* model)
    : request_(check_request(runner.plans(), call, device, purpose, {model, {}, {}, {}, {}})),
      addresses_(request_) {
  runtime::Policy policy = policy_for(request_, call.options);
  policy.bounds_inputs = true;
  policy.is_repeatable = purpose == Purpose::run;
  schedule_ = runner.schedule_for(request_, policy);
}

ScheduledRun::ScheduledRun(const Runner& runner, const Call& call, Device device)
    : ScheduledRun(runner, call, device, Purpose::inspect) {}

ScheduledRun::ScheduledRun(const Runner& runner, const Call& call, const device::Device& model)
    : ScheduledRun(runner, call, model.id(), Purpose::compile, &model) {}

ScheduledRun::ScheduledRun(const Runner& runner, const Call& call, Device device, device::Queue& queue)
    : ScheduledRun(runner, call, device, Purpose::run) {
  addresses_.add_tables(queue);
  if (const std::size_t bytes = schedule_->phases.back().workspace_bytes(); bytes > 0)
    workspace_ = queue.allocate(bytes);
}

void ScheduledRun::for_each_launch(const std::function<void(const ScheduledLaunch&)>& visit) const {
  const runtime::Phase& phase = schedule_->phases.back();
  std::vector<device::Job> jobs;
  for (const runtime::Tile& tile : phase.tiles) {
    for (const runtime::Step& step : tile.steps) {
      const auto* const launch = std::get_if<runtime::Launch>(&step);
      if (launch != nullptr)
        visit({request_, tile, *launch, addresses_.fill(jobs, *launch, workspace_.get())});
    }
  }
}

}  // namespace pf::measure
