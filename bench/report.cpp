// Turns times into ratios and verdicts, and writes them out.
#include "report.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>

#include "base/views.hpp"

namespace pf::bench {
namespace {

using Json = nlohmann::ordered_json;

const Score* score_of(const Result& result, std::string_view contender) {
  const auto found = result.scores.find(std::string(contender));
  return found == result.scores.end() ? nullptr : &found->second;
}

std::optional<double> time_of(const Result& result, std::string_view contender) {
  const Score* const score = score_of(result, contender);
  return score != nullptr && score->problem.empty() ? score->microseconds : std::nullopt;
}

std::optional<double> quotient(std::optional<double> a, std::optional<double> b) {
  return a && b ? std::optional(*a / *b) : std::nullopt;
}

std::optional<double> over_copy(const Result& result) {
  return quotient(time_of(result, "pixfuse"), time_of(result, "copy"));
}

/// Over the hand-written code for a scene, and else by the pixel over the row's baseline, if it has one.
std::optional<double> over_baseline(const Result& result, const Report& report) {
  if (is_scene(result.row.job)) return quotient(time_of(result, "pixfuse"), time_of(result, "hand"));
  const auto per_pixel = [](const Result& of) {
    return quotient(time_of(of, "pixfuse"), 1.0 * of.row.input.width * of.row.input.height);
  };
  for (const Result& other : report.results) {
    if (other.row.name == result.row.baseline) return quotient(per_pixel(result), per_pixel(other));
  }
  return std::nullopt;
}

std::string cell(std::optional<double> value, int decimals) {
  return value ? fmt::format("{:.{}f}", *value, decimals) : "-";
}

/// On the CPU only scenes have a target, which is to beat scalar C++.
bool has_target(const Result& result, const Report& report) {
  return on_gpu(report.device.device) ? result.row.job != Job::other : is_scene(result.row.job);
}

std::optional<double> must_of(const Result& result, const Report& report) {
  return on_gpu(report.device.device) ? result.row.must : 1;
}

constexpr const char* ahead_of_npp = "<npp";

std::string must_cell(const Result& result, const Report& report) {
  if (!has_target(result, report)) return "-";
  const std::optional<double> must = must_of(result, report);
  return must ? cell(must, 2) : ahead_of_npp;
}

Json must_json(const Result& result, const Report& report) {
  if (!has_target(result, report)) return {};
  const std::optional<double> must = must_of(result, report);
  return must ? Json(*must) : Json(ahead_of_npp);
}

/// The ratio that the row's target limits.
std::optional<double> judged_ratio(const Result& result, const Report& report) {
  if (!result.row.must) return quotient(time_of(result, "pixfuse"), time_of(result, "npp"));
  return result.row.baseline.empty() && !is_scene(result.row.job) ? over_copy(result)
                                                                  : over_baseline(result, report);
}

std::string verdict_of(const Result& result, const Report& report) {
  if (!is_right(result)) return "FAILED";
  const auto ratio = judged_ratio(result, report);
  if (!ratio || !has_target(result, report)) return "checked";
  const std::optional<double> must = must_of(result, report);
  return (must ? *ratio <= *must : *ratio < 1) ? "met" : "missed";
}

/// A time whose result was wrong is marked.
std::string time_cell(const Score* score) {
  if (score == nullptr) return "- ";
  return cell(score->microseconds, 2) + (score->problem.empty() ? " " : "!");
}

void print_heading() {
  fmt::print("{:<24}", "microseconds");
  for (const std::string_view name : contender_names) fmt::print("{:>10} ", name);
  fmt::print("{:>8}{:>10}{:>6}\n", "/copy", "/base", "must");
}

Json nullable(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json json_of(const Result& result, const Report& report) {
  Json contenders = Json::object();
  for (const auto& [name, score] : result.scores) {
    Json& entry = contenders[name] = {{"microseconds", nullable(score.microseconds)}};
    if (!score.variant.empty()) entry["variant"] = score.variant;
    if (!score.problem.empty()) entry["problem"] = score.problem;
    if (!score.dropped.empty()) entry["dropped"] = score.dropped;
  }
  return {{"name", result.row.name},
          {"pipeline", result.row.pipeline},
          {"input", input_text(result.row)},
          {"bytes_moved", result.bytes_moved},
          {"sets", result.sets},
          {"contenders", contenders},
          {"over_copy", nullable(over_copy(result))},
          {"over_baseline", nullable(over_baseline(result, report))},
          {"must", must_json(result, report)},
          {"verdict", verdict_of(result, report)}};
}

}  // namespace

bool is_right(const Result& result) { return result.scores.at("pixfuse").problem.empty(); }

void print_newest(const Report& report) {
  if (report.results.size() == 1) print_heading();
  const Result& result = report.results.back();
  fmt::print("{:<24}", result.row.name);
  for (const std::string_view name : contender_names) fmt::print("{:>11}", time_cell(score_of(result, name)));
  fmt::print("{:>8}{:>10}{:>6}  {}\n", cell(over_copy(result), 3), cell(over_baseline(result, report), 3),
             must_cell(result, report), verdict_of(result, report));
  for (const auto& [name, score] : result.scores) {
    if (!score.problem.empty()) fmt::print("  ! {}: {}\n", name, score.problem);
    for (const std::string& reason : score.dropped) fmt::print("  - {} without {}\n", name, reason);
  }
  std::fflush(stdout);
}

std::string to_json(const Report& report) {
  Json rows = Json::array();
  for (const Result& result : report.results) rows.push_back(json_of(result, report));
  const Json all{{"device", report.device.device.name()},
                 {"description", report.device.description},
                 {"replays", report.replays},
                 {"rows", rows}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void print(const std::vector<HostResult>& results) {
  fmt::print("{:<32}{:>12}{:>12}{:>12}\n", "microseconds", "pixfuse", "by hand", "limit");
  for (const auto& [name, pixfuse, by_hand, limit] : results) {
    const std::string_view verdict = !limit ? "" : (pixfuse <= *limit ? "  met" : "  missed");
    fmt::print("{:<32}{:>12.2f}{:>12}{:>12}{}\n", name, pixfuse, cell(by_hand, 2), cell(limit, 2), verdict);
  }
}

std::string to_json(const std::vector<HostResult>& results) {
  Json rows = Json::array();
  for (const auto& [name, pixfuse, by_hand, limit] : results)
    rows.push_back(
        {{"name", name}, {"pixfuse", pixfuse}, {"by_hand", nullable(by_hand)}, {"limit", nullable(limit)}});
  return rows.dump(2) + "\n";
}

}  // namespace pf::bench
