// One warp for each step, so that what a crop has cut off does not come back with a later turn.
#include "ops/follow.hpp"

#include "base/fail.hpp"
#include "ops/warp.hpp"
#include "ops/words.hpp"

namespace pf::ops {

void check_can_follow(const Picture& output, std::string_view name, int sources) {
  const std::vector<const Step*> steps = steps_of(output.trail);
  if (steps.empty() || steps.front()->is_estimate) {
    fail(Error::Kind::pipeline,
         "no matrix tells where the pixels of '{}' come from, as after remap, patchify, a statistic, or "
         "pixel code that moves them",
         name);
  }
  std::vector<int> slots;
  for (const Step* step : steps) {
    for (const auto& row : step->to_before) {
      for (const Scalar& number : row) {
        if (number.is_on_device()) slots.push_back(output.graph->host().slot_of(number));
      }
    }
  }
  if (std::ranges::any_of(output.graph->sources_behind(slots),
                          [&](int source) { return source >= sources; })) {
    fail(Error::Kind::pipeline,
         "the geometry of '{}' depends on pixels, so no mask, box or matrix can follow it", name);
  }
}

Picture follow(const Trail& trail, Picture masks, int fill) {
  if (const auto [low, high] = integer_range(masks.format);
      !holds_floats(masks.format) && (fill < low || fill > high))
    fail(Error::Kind::view, "{} masks cannot be filled with {}", type_name(masks.format), fill);
  for (const Step* step : steps_of(trail)) {
    if (!step->before) continue;
    masks = for_each_word(masks, [&](const Picture& part) {
      const Outside outside{step->border, std::vector(part.channels(), part.sample(fill))};
      return warp(part, step->size, {Filter::nearest, 0, outside}, {}, [&](const Pixel&) {
        return source_point(step->to_before, step->has_perspective, step->before->size, step->size);
      });
    });
  }
  return masks;
}

}  // namespace pf::ops
