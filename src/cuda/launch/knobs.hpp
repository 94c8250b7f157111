// The space that tuning searches: the knobs of a kernel, and the settings of each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/launch/executable.hpp"

namespace pf::cuda {

/// Those that are compiled in come first.
enum class Knob : std::uint8_t { path, pixels, depth, strides, block, rows };

inline constexpr std::array all_knobs{Knob::path,    Knob::pixels, Knob::depth,
                                      Knob::strides, Knob::block,  Knob::rows};

std::string_view name_of(Knob knob);

/// The label of the setting that the knob has under that tuning.
std::string setting_in(Knob knob, const Executable& kernel, Executable::Jobs jobs, const Tuning& tuning);

struct Setting {
  std::string label;
  Tuning tuning;
  bool is_base = false;
};

/// `base` with the knob turned to each setting that the jobs can run with, and as it is. No two run alike.
std::vector<Setting> settings_of(Knob knob, const Executable& kernel, Executable::Jobs jobs,
                                 const Tuning& base);

/// The tuning nearest to `base` that has this block, if there is any.
std::optional<Tuning> with_block(Block block, const Executable& kernel, Executable::Jobs jobs,
                                 const Tuning& base);

}  // namespace pf::cuda
