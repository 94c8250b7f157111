// What the ops that draw their own numbers share.
#pragma once

#include <string_view>

#include "ops/geometry.hpp"

namespace pf::ops {

struct Interval {
  Scalar low, high;

  [[nodiscard]] Scalar draw(ir::HostProgram& host) const { return low + host.draw() * (high - low); }
};

/// An argument that is [low, high], or one number for as far on either side of `middle`. Throws if it runs
/// backwards.
Interval interval_of(const Args& args, std::string_view name, double middle);
/// One that has to be [low, high].
Interval pair_of(const Args& args, std::string_view name);

/// The argument `p`, and whether it befalls an image.
Parameter chance_parameter(std::string_view doc);
void check_chance(const Args& args);
inline Scalar befalls(const Picture& in, const Args& args) {
  return in.graph->host().draw() < args.number("p");
}

/// The argument `filter`, whose last word is random.
Parameter filter_parameter(std::string_view doc);
/// What `function` makes with that filter. Under random, that is linear or cubic for each image.
Picture with_filter(const Picture& in, Filter usual, const Args& args,
                    const std::function<Picture(Filter)>& function);

}  // namespace pf::ops
