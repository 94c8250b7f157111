// Proposes tunings. The kernel says which of them it can run with.
#include "cuda/launch/knobs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cuda/codegen/skeletons.hpp"

namespace pf::cuda {
namespace {

using Outcome = Executable::Outcome;

bool is_filter(Skeleton skeleton) {
  return skeleton == Skeleton::march || skeleton == Skeleton::tile || skeleton == Skeleton::gather;
}

std::vector<Block> blocks_for(const Outcome& now, bool is_one_row) {
  if (is_one_row || now.config.skeleton == Skeleton::march)
    return {{32, 1}, {64, 1}, {128, 1}, {256, 1}, {512, 1}, {1024, 1}};
  return {{8, 8},   {16, 16}, {32, 1}, {32, 2},  {32, 4},  {32, 8},
          {32, 32}, {64, 2},  {64, 4}, {128, 1}, {128, 2}, {256, 1}};
}

/// Only a block that is larger than usual, or splits warps, needs compiling for.
Tuning holding(Block block, Tuning tuning, const KernelConfig& config) {
  tuning.block = block;
  const int threads = style_of(config).skeleton == Skeleton::tile
                          ? block.x
                          : std::max(block.x * block.y, usual_block_threads);
  const bool whole_warps = block.x % warp_size == 0;
  if (threads != config.threads || whole_warps != config.whole_warps) {
    tuning.overrides = tuning.overrides.value_or(style_of(config));
    tuning.overrides->threads = threads;
    tuning.overrides->whole_warps = whole_warps;
  }
  return tuning;
}

std::vector<Tuning> proposals(Knob knob, const Tuning& base, const Outcome& now, bool is_one_row) {
  const ConfigOverride overrides = style_of(now.config);
  std::vector<Tuning> tunings;
  const auto restyle = [&]<class Value>(Value ConfigOverride::* member, std::initializer_list<Value> values) {
    for (const Value value : values)
      (*tunings.emplace_back(Tuning{overrides, base.block, base.rows}).overrides).*member = value;
  };
  if (!traits_of(now.config.skeleton).has_knobs) return {};
  if (knob == Knob::path && is_filter(overrides.skeleton)) {
    for (const Skeleton skeleton : {Skeleton::gather, Skeleton::march, Skeleton::tile})
      tunings.push_back({ConfigOverride{skeleton}});
  } else if (knob == Knob::path) {
    restyle(&ConfigOverride::staging, {Staging::none, Staging::where_needed, Staging::all});
  } else if (now.config.skeleton == Skeleton::strip) {
    return {};
  } else if (knob == Knob::pixels) {
    restyle(&ConfigOverride::pixels, {1, 2, 4, 8});
    if (!is_filter(overrides.skeleton)) restyle(&ConfigOverride::pixels, {16});
  } else if (knob == Knob::depth) {
    restyle(&ConfigOverride::depth, {1, 2, 4, 8});
  } else if (knob == Knob::strides) {
    restyle(&ConfigOverride::strides, {false, true});
  } else if (knob == Knob::rows) {
    for (const int rows : {0, 2, 4, 8, 16, 32, 64}) tunings.push_back({base.overrides, base.block, rows});
  } else if (overrides.skeleton == Skeleton::tile) {
    for (const int threads : {32, 64, 128, 256}) tunings.push_back(holding({threads, 1}, base, now.config));
  } else {
    for (const Block block : blocks_for(now, is_one_row)) tunings.push_back(holding(block, base, now.config));
  }
  return tunings;
}

std::string label_of(Knob knob, const Outcome& outcome) {
  const ConfigOverride overrides = style_of(outcome.config);
  switch (knob) {
    case Knob::pixels: return std::to_string(outcome.config.pixels);
    case Knob::depth: return std::to_string(outcome.config.depth);
    case Knob::strides: return overrides.strides ? "yes" : "no";
    case Knob::block: return fmt::format("{}x{}", outcome.block.x, outcome.block.y);
    case Knob::rows: return outcome.rows == 0 ? "by size" : std::to_string(outcome.rows);
    case Knob::path: break;
  }
  const std::string_view own = traits_of(outcome.config.skeleton).data_path;
  if (!own.empty()) return std::string(own);
  if (overrides.staging == Staging::all) return "shared memory";
  return overrides.staging == Staging::none ? "direct" : "partly shared";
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
  const KernelConfig config = kernel.outcome(base, jobs)->config;
  if (!traits_of(style_of(config).skeleton).has_knobs) return std::nullopt;
  if (style_of(config).skeleton != Skeleton::tile || block.x % warp_size == 0) {
    if (const Tuning tuning = holding(block, base, config); kernel.outcome(tuning, jobs)) return tuning;
  }
  // Lanes that exchange nothing take any block.
  const ConfigOverride plain{.skeleton = is_filter(config.skeleton) ? Skeleton::gather : Skeleton::pointwise,
                             .pixels = config.pixels,
                             .depth = config.depth,
                             .threads = std::max(block.x * block.y, usual_block_threads),
                             .whole_warps = block.x % warp_size == 0};
  const Tuning tuning{plain, block};
  return kernel.outcome(tuning, jobs) ? std::optional(tuning) : std::nullopt;
}

}  // namespace pf::cuda
