// Proposes tunings. The kernel says which of them it can run with.
#include "backend/cuda/knobs.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pf::cuda {
namespace {

using Outcome = Executable::Outcome;

bool is_filter(Skeleton skeleton) {
  return skeleton == Skeleton::march || skeleton == Skeleton::tile || skeleton == Skeleton::gather;
}

std::vector<Block> blocks_for(const Outcome& now, bool is_one_row) {
  if (is_one_row || now.form.skeleton == Skeleton::march)
    return {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}, {1024, 1}};
  return {{8, 8},   {16, 16}, {32, 1}, {32, 2},  {32, 4},  {32, 8},
          {32, 32}, {64, 2},  {64, 4}, {128, 1}, {128, 2}, {256, 1}};
}

/// Only a block that is larger than usual, or splits warps, needs compiling for.
Tuning holding(Block block, Tuning tuning, const Form& form) {
  tuning.block = block;
  const int threads =
      style_of(form).skeleton == Skeleton::tile ? block.x : std::max(block.x * block.y, usual_block_threads);
  const bool whole_warps = block.x % warp_size == 0;
  if (threads != form.threads || whole_warps != form.whole_warps) {
    tuning.style = tuning.style.value_or(style_of(form));
    tuning.style->threads = threads;
    tuning.style->whole_warps = whole_warps;
  }
  return tuning;
}

std::vector<Tuning> proposals(Knob knob, const Tuning& base, const Outcome& now, bool is_one_row) {
  const Style style = style_of(now.form);
  std::vector<Tuning> tunings;
  const auto restyle = [&]<class Value>(Value Style::* member, std::initializer_list<Value> values) {
    for (const Value value : values)
      (*tunings.emplace_back(Tuning{style, base.block, base.rows}).style).*member = value;
  };
  if (knob == Knob::path && is_filter(style.skeleton)) {
    for (const Skeleton skeleton : {Skeleton::gather, Skeleton::march, Skeleton::tile})
      tunings.push_back({Style{skeleton}});
  } else if (knob == Knob::path) {
    restyle(&Style::staging, {Staging::none, Staging::where_needed, Staging::all});
  } else if (now.form.skeleton == Skeleton::strip) {
    return {};
  } else if (knob == Knob::pixels) {
    restyle(&Style::pixels, {1, 2, 4, 8});
    if (!is_filter(style.skeleton)) restyle(&Style::pixels, {16});
  } else if (knob == Knob::depth) {
    restyle(&Style::depth, {1, 2, 4, 8});
  } else if (knob == Knob::strides) {
    restyle(&Style::strides, {false, true});
  } else if (knob == Knob::rows) {
    for (const int rows : {0, 2, 4, 8, 16, 32, 64}) tunings.push_back({base.style, base.block, rows});
  } else if (style.skeleton == Skeleton::tile) {
    for (const int threads : {32, 64, 128, 256}) tunings.push_back(holding({threads, 1}, base, now.form));
  } else {
    for (const Block block : blocks_for(now, is_one_row)) tunings.push_back(holding(block, base, now.form));
  }
  return tunings;
}

std::string label_of(Knob knob, const Outcome& outcome) {
  const Style style = style_of(outcome.form);
  switch (knob) {
    case Knob::pixels: return std::to_string(outcome.form.pixels);
    case Knob::depth: return std::to_string(outcome.form.depth);
    case Knob::strides: return style.strides ? "yes" : "no";
    case Knob::block: return fmt::format("{}x{}", outcome.block.x, outcome.block.y);
    case Knob::rows: return outcome.rows == 0 ? "by size" : std::to_string(outcome.rows);
    case Knob::path: break;
  }
  if (outcome.form.skeleton == Skeleton::strip) return "strips";
  if (style.skeleton == Skeleton::march) return "registers";
  if (style.skeleton == Skeleton::tile || style.staging == Staging::all) return "shared memory";
  return style.staging == Staging::none ? "direct" : "partly shared";
}

}  // namespace

std::string_view name_of(Knob knob) {
  constexpr std::array names{"data path",        "pixels a vector", "vectors a thread",
                             "grid-stride loop", "block",           "rows a warp"};
  return names.at(static_cast<int>(knob));
}

std::string setting_in(Knob knob, const Executable& kernel, Executable::Jobs jobs, const Tuning& tuning) {
  return label_of(knob, *kernel.outcome(tuning, jobs));
}

std::vector<Setting> settings_of(Knob knob, const Executable& kernel, Executable::Jobs jobs,
                                 const Tuning& base) {
  const Outcome now = *kernel.outcome(base, jobs);
  std::vector<Setting> settings;
  for (const Tuning& tuning : proposals(knob, base, now, kernel.is_one_row(jobs))) {
    const std::optional<Outcome> outcome = kernel.outcome(tuning, jobs);
    if (!outcome) continue;
    const std::string label = label_of(knob, *outcome);
    if (std::ranges::count(settings, label, &Setting::label) != 0) continue;
    const bool is_base = label == label_of(knob, now);
    settings.push_back({label, is_base ? base : tuning, is_base});
  }
  if (std::ranges::none_of(settings, &Setting::is_base))
    settings.push_back({label_of(knob, now), base, true});
  return settings;
}

std::optional<Tuning> with_block(Block block, const Executable& kernel, Executable::Jobs jobs,
                                 const Tuning& base) {
  const Form form = kernel.outcome(base, jobs)->form;
  if (style_of(form).skeleton != Skeleton::tile || block.x % warp_size == 0) {
    if (const Tuning tuning = holding(block, base, form); kernel.outcome(tuning, jobs)) return tuning;
  }
  // Lanes that exchange nothing take any block.
  const Style plain{.skeleton = is_filter(form.skeleton) ? Skeleton::gather : Skeleton::pointwise,
                    .pixels = form.pixels,
                    .depth = form.depth,
                    .threads = std::max(block.x * block.y, usual_block_threads),
                    .whole_warps = block.x % warp_size == 0};
  const Tuning tuning{plain, block};
  return kernel.outcome(tuning, jobs) ? std::optional(tuning) : std::nullopt;
}

}  // namespace pf::cuda
