// Where a batch converts colours, so that each picture looks as its source did.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/lru_cache.hpp"
#include "io/color_conversion.hpp"
#include "io/frame_reader.hpp"

namespace pf::io {

struct ColorPlan {
  Pipeline pipeline;                    ///< The job's, with any conversion joined on.
  std::vector<NamedArgument> params{};  ///< What `tonemap` has to know of the source.
  ColorTags working{};                  ///< Of the main input, as the job's ops see it.
  ColorTags result{};                   ///< Unless an op names another space.
  std::string palette{};                ///< The input's, in those colours.
};

/// Threads may share one.
class ColorPolicy {
 public:
  /// Throws for a profile of no known name.
  ColorPolicy(Pipeline pipeline, const InputOptions& options);

  /// For an output that can carry the reader's tags.
  [[nodiscard]] ColorPlan carrying(const FrameReader& reader) const;
  /// For one that cannot. Nothing if the plan can stay.
  [[nodiscard]] std::optional<ColorPlan> in_srgb(const FrameReader& reader, const ColorPlan& plan) const;

  /// What brings a further input into the plan's colours. Null if it is in them, or is data.
  [[nodiscard]] std::shared_ptr<const Pipeline> for_further(std::string_view name, const Decoded& file,
                                                            const ColorPlan& plan) const;

 private:
  /// It holds its conversion, whose address is its key.
  using Joined = std::pair<std::shared_ptr<const Pipeline>, Pipeline>;

  [[nodiscard]] ColorPlan converting_first(const FrameReader& reader, const ColorTags& to) const;
  [[nodiscard]] Pipeline joined(const std::shared_ptr<const Pipeline>& conversion, bool goes_last) const;

  static constexpr std::size_t max_joined = 32;

  Pipeline pipeline_;
  std::optional<ColorTags> asked_;
  bool names_spaces_;
  std::vector<NamedArgument> declared_ = pipeline_.params();
  mutable LruCache<const Joined> joined_{max_joined, SIZE_MAX};
};

}  // namespace pf::io
