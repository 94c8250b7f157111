// Reads ranges, chances and filters.
#include "ops/draws.hpp"

#include "base/arithmetic.hpp"

namespace pf::ops {

Interval interval_of(const Args& args, std::string_view name, double middle) {
  if (count(args.numbers(name)) != 1) return pair_of(args, name);
  const Scalar reach = args.number(name);
  if ((reach < 0).surely_holds())
    args.where(name).fail("{} is 0 or more, or [low, high], not {}", name, reach.pin());
  return {middle - reach, middle + reach};
}

Interval pair_of(const Args& args, std::string_view name) {
  const std::vector<Scalar>& ends = args.numbers(name);
  if (count(ends) != 2 || (ends[0] > ends[1]).surely_holds())
    args.where(name).fail("{} takes [low, high], the lower first", name);
  return {ends[0], ends[1]};
}

Parameter chance_parameter(std::string_view doc) { return {.name = "p", .doc = doc, .fallback = "0.5"}; }

void check_chance(const Args& args) {
  if (args.has("p") && (abs(args.number("p") - 0.5) > 0.5).surely_holds())
    args.where("p").fail("p is a chance from 0 to 1, not {}", args.number("p").pin());
}

Parameter filter_parameter(std::string_view doc) {
  return {.name = "filter",
          .type = Parameter::Type::word,
          .doc = doc,
          .optional = true,
          .words = {"nearest", "linear", "cubic", "random"}};
}

Picture with_filter(const Picture& in, Filter usual, const Args& args,
                    const std::function<Picture(Filter)>& function) {
  const auto with = [&](Filter filter) { return function(filter_for(in, filter, args)); };
  const Scalar draw =
      in.graph->host().draw();  // Always, so that labels get the later draws that their image does.
  if (!args.has("filter")) return with(usual);
  if (args.word("filter") != "random") return with(static_cast<Filter>(args.choice("filter")));
  const Picture linear = with(Filter::linear);
  Picture out = either(draw < 0.5, with(Filter::cubic), linear);
  out.trail = linear.trail;
  return out;
}

}  // namespace pf::ops
