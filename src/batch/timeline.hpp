// Sets the params `time` and `frame` of a pipeline that has them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "pixfuse/batch.hpp"

namespace pf::batch {

/// Each counts from what the job gives it, or else from 0. One that is a list or a bool is left alone.
class Timeline {
 public:
  explicit Timeline(const BatchJob& job) : time_(start_of(job, "time")), frame_(start_of(job, "frame")) {}

  [[nodiscard]] bool moves() const { return time_ || frame_; }
  [[nodiscard]] bool sets(std::string_view name) const {
    return (name == "time" && time_) || (name == "frame" && frame_);
  }

  void set(RunOptions& options, double seconds, std::int64_t frame) const {
    if (time_) options.params.push_back({"time", *time_ + seconds});
    if (frame_) options.params.push_back({"frame", *frame_ + static_cast<double>(frame)});
  }

 private:
  static std::optional<double> start_of(const BatchJob& job, std::string_view name) {
    const auto last_number = [&](const std::vector<NamedArgument>& params) -> std::optional<double> {
      const auto found = std::ranges::find(params.rbegin(), params.rend(), name, &NamedArgument::name);
      const double* number = found == params.rend() ? nullptr : std::get_if<double>(&found->value.value());
      return number != nullptr ? std::optional(*number) : std::nullopt;
    };
    if (!last_number(job.pipeline.params())) return std::nullopt;
    return last_number(job.params).value_or(0);
  }

  std::optional<double> time_, frame_;
};

}  // namespace pf::batch
