// A model wants the very size that its library would have made, so the rules of those keep their order of
// arithmetic: another would at times round to the next pixel.
#include "ops/resize_sizes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/arithmetic.hpp"

namespace pf::ops {
namespace {

bool rounds_like(const Args& args, std::string_view library) {
  return args.has("round") && args.word("round") == library;
}

Rounding rounding_of(const Method& method, const Args& args) {
  if (args.has("round"))
    return rounds_like(args, "nearest") || rounds_like(args, "timm") ? Rounding::nearest : Rounding::down;
  return method.like == Peer::torch ? Rounding::down : Rounding::nearest;
}

Extent choose(const Scalar& condition, const Extent& if_so, const Extent& if_not) {
  return {select(condition, if_so.width, if_not.width), select(condition, if_so.height, if_not.height)};
}

/// What `function` makes of each side, but at least one pixel.
Extent each_side(const Extent& size, const std::function<Scalar(const Scalar&)>& function) {
  return {ir::max(function(size.width), 1), ir::max(function(size.height), 1)};
}

Scalar longer_side(const Extent& size) { return ir::max(size.width, size.height); }
Scalar area(const Extent& size) { return size.width * size.height; }

/// Whether a peer finds this axis's positions from the sizes after all, where it was given a factor.
Scalar ignores_factor(const Span& span, const Spans& spans, const Method& method) {
  const auto grows_by = [](const Span& axis, int ratio) { return abs(axis.size - ratio * axis.source) < 1; };
  if (method.like == Peer::opencv) return grows_by(spans.x, 1) * grows_by(spans.y, 1);
  if (method.filter == Filter::nearest) {
    constexpr int small = 128;  // Up to this sum of sides, torch has a loop with shortcuts.
    return (spans.x.size + spans.y.size < small + 1) * (grows_by(span, 1) + grows_by(span, 2));
  }
  return method.filter == Filter::cubic && !method.antialias ? 0 : grows_by(span, 1);
}

Spans spans_by_factors(const Extent& source, const Method& method, const Args& args) {
  std::vector<Scalar> factors = args.broadcast("scale", 2);
  if (!args.flag("enlarge")) factors = {ir::min(factors[0], 1), ir::min(factors[1], 1)};
  const Scalar width = rounded_side(source.width * factors[0], rounding_of(method, args));
  const Scalar height = rounded_side(source.height * factors[1], rounding_of(method, args));
  const Spans spans{{source.width, width, width}, {source.height, height, height}};
  if (method.like != Peer::opencv && method.like != Peer::torch) return spans;

  const auto with_step = [&](Span span, const Scalar& factor) {
    const Scalar step = ir::min(1 / factor, 2 * span.source);  // A lone pixel's centre stays in the image.
    const Scalar ignored = ignores_factor(span, spans, method);
    span.given_step = ignored * span.step() + (1 - ignored) * step;
    return span;
  };
  return {with_step(spans.x, factors[0]), with_step(spans.y, factors[1])};
}

/// As DETR's processor has it.
Extent shorter_within(const Extent& source, const Scalar& wanted, const Scalar& most) {
  const Scalar shorter = ir::min(source.width, source.height);
  const Scalar longer = longer_side(source);
  const Scalar exact = select(longer / shorter * wanted > most, most * shorter / longer, wanted);
  const Scalar side = ir::max(round(exact), 1);
  const Scalar other = select(abs(shorter - side) > 0, floor(exact * longer / shorter), longer);
  return choose(source.width < source.height, {side, other}, {other, side});
}

Extent within(const Extent& size, const Scalar& most, Rounding rounding) {
  return smaller(size, inside(size, {most, most}, rounding));
}

Extent fitted(const Extent& source, const Extent& box, bool covers, Rounding rounding, const Args& args) {
  if (rounds_like(args, "timm")) {
    const Scalar ratio = Scalar::apply(covers ? ir::HostOp::min : ir::HostOp::max, source.width / box.width,
                                       source.height / box.height);
    return each_side(source, [&](const Scalar& side) { return round(side / ratio); });
  }
  if (covers || !rounds_like(args, "transformers"))
    return (covers ? covering : inside)(source, box, rounding);
  const Scalar scale = ir::min(box.width / source.width, box.height / source.height);
  return each_side(source, [&](const Scalar& side) { return floor(side * scale); });
}

/// SigLIP 2 searches for the scale by halving.
Extent with_patches(const Extent& source, const Scalar& patch, const Scalar& patches) {
  const auto at = [&](const Scalar& scale) {
    return each_side(source, [&](const Scalar& side) { return ceil(side * scale / patch); });
  };
  Scalar low = 1e-5 / 10;
  Scalar high = 100;
  for (int halving = 0; halving < 24; ++halving) {
    const Scalar middle = (low + high) / 2;
    const Scalar is_too_large = area(at(middle)) > patches;
    low = select(is_too_large, low, middle);
    high = select(is_too_large, middle, high);
  }
  return each_side(at(low), [&](const Scalar& count) { return count * patch; });
}

Extent wanted_extent(const Extent& source, Rounding rounding, const Args& args) {
  const std::optional<Scalar> width = side_of(args, "w", "width"), height = side_of(args, "h", "height");
  if (args.has("patches")) return with_patches(source, args.number("multiple_of"), args.number("patches"));
  if (args.has("shorter")) {
    const Scalar shorter = args.number("shorter");
    if (args.has("max_size") && rounds_like(args, "transformers"))
      return shorter_within(source, shorter, args.number("max_size"));
    const Extent size = fitted(source, {shorter, shorter}, true, rounding, args);
    return args.has("max_size") ? within(size, args.number("max_size"), rounding) : size;
  }
  if (args.has("max_size")) {
    const Scalar most = args.number("max_size");
    if (!rounds_like(args, "transformers")) return fitted(source, {most, most}, false, rounding, args);
    return each_side(source,
                     [&](const Scalar& side) { return floor(side * (most / longer_side(source)) + 0.5); });
  }
  if (!width && !height) return source;
  const Extent box{width.value_or(INFINITY), height.value_or(INFINITY)};
  if (width && height && args.word("fit") == "stretch") return box;
  return fitted(source, box, args.word("fit") == "cover" || args.word("fit") == "outside", rounding, args);
}

/// As Qwen2-VL's processor has it.
Extent within_budget(const Extent& size, const Args& args) {
  const Scalar unit = args.has("multiple_of") ? args.number("multiple_of") : 1;
  const auto in_units = [&](const std::function<Scalar(const Scalar&)>& function) {
    return Extent{function(size.width) * unit, function(size.height) * unit};
  };
  const Extent nearest = in_units([&](const Scalar& side) { return round(side / unit); });
  Extent result = nearest;
  if (args.has("min_pixels")) {
    const Scalar factor = sqrt(args.number("min_pixels") / area(size));
    result = choose(area(nearest) < args.number("min_pixels"),
                    in_units([&](const Scalar& side) { return ceil(side * factor / unit); }), result);
  }
  if (args.has("max_pixels")) {
    const Scalar factor = sqrt(area(size) / args.number("max_pixels"));
    result = choose(area(nearest) > args.number("max_pixels"),
                    in_units([&](const Scalar& side) { return floor(side / factor / unit); }), result);
  }
  return {ir::max(result.width, unit), ir::max(result.height, unit)};
}

bool has_budget(const Args& args) {
  return args.has("multiple_of") || args.has("min_pixels") || args.has("max_pixels");
}

/// At most `size` pixels from the middle.
Span trimmed(const Span& span, const Scalar& size) {
  const Scalar kept = ir::min(span.scaled, size);
  return {span.source, span.scaled, kept, -floor((span.scaled - kept) / 2)};
}

/// A later grid that is as near in shape wins if the image would fill more than half of it.
Extent nearest_in_shape(const Extent& source, const Extent& tile, std::span<const Extent> grids) {
  const auto distance = [&](const Extent& grid) {
    return abs(source.width / source.height - grid.width / grid.height);
  };
  Extent best = grids.front();
  for (const Extent& grid : grids.subspan(1)) {
    const Scalar wins_tie =
        (1 - (distance(grid) > distance(best))) * (2 * area(source) > area(tile) * area(grid));
    best = choose(ir::max(distance(grid) < distance(best), wins_tie), grid, best);
  }
  return {best.width * tile.width, best.height * tile.height};
}

Extent keeping_most(const Extent& source, const Extent& tile, std::span<const Extent> grids) {
  Extent best{0, 0};
  Scalar most = -1;
  for (const Extent& grid : grids) {
    const Extent size{grid.width * tile.width, grid.height * tile.height};
    const Scalar scale = ir::min(size.width / source.width, size.height / source.height);
    const Scalar kept = ir::min(floor(source.width * scale) * floor(source.height * scale), area(source));
    best = choose(kept + (area(size) < area(best)) > most, size, best);
    most = ir::max(most, kept);
  }
  return best;
}

}  // namespace

std::optional<Scalar> side_of(const Args& args, std::string_view letter, std::string_view name) {
  if (args.has(letter) && args.has(name)) args.where(name).fail("{} is given twice", name);
  if (!args.has(letter) && !args.has(name)) return std::nullopt;
  return args.number(args.has(letter) ? letter : name);
}

void check_size(const Args& args) {
  const bool has_width = side_of(args, "w", "width").has_value();
  const bool has_height = side_of(args, "h", "height").has_value();
  if ((args.has("w") && !has_height) || (args.has("h") && !has_width)) {
    args.where(args.has("w") ? "w" : "h")
        .fail(
            "one number could mean several sizes; give two, or name it width=, height=, shorter= or scale=");
  }
  const bool has_side = has_width || has_height;
  const std::array ways{has_side, args.has("shorter") || args.has("max_size"), args.has("scale"),
                        args.has("patches")};
  if (const auto given = std::ranges::count(ways, true); given > 1 || (given == 0 && !has_budget(args))) {
    args.where().fail(
        "resize takes its size in one way: (w, h), width=, height=, shorter= or scale=, or else max_size=, "
        "max_pixels= or patches=");
  }
  if (args.word("fit") != "stretch" && !(has_width && has_height))
    args.where("fit").fail("fit needs both a width and a height");
  if (args.has("patches") && !args.has("multiple_of"))
    args.where("patches").fail("patches needs their side, as multiple_of");
  if (has_budget(args) && args.word("fit") == "cover")
    args.where("fit").fail("fit=cover goes with no multiple_of, min_pixels or max_pixels");
}

Spans spans_for(const Extent& source, const Method& method, const Args& args) {
  Extent scaled{};
  if (args.has("scale")) {
    const Spans spans = spans_by_factors(source, method, args);
    if (!has_budget(args)) return spans;
    scaled = {spans.x.size, spans.y.size};
  } else {
    scaled = wanted_extent(source, rounding_of(method, args), args);
    if (!args.flag("enlarge")) scaled = smaller(scaled, source);
  }
  if (has_budget(args)) scaled = within_budget(scaled, args);
  const Spans spans{{source.width, scaled.width, scaled.width},
                    {source.height, scaled.height, scaled.height}};
  if (args.word("fit") != "cover") return spans;
  return {trimmed(spans.x, args.number(args.has("w") ? "w" : "width")),
          trimmed(spans.y, args.number(args.has("h") ? "h" : "height"))};
}

Spans tile_spans(const Extent& source, const Args& args) {
  const std::vector<Scalar>& numbers = args.numbers("grids");
  std::vector<Extent> grids;
  for (int i = 0; i < count(numbers); i += 2) grids.push_back({numbers[i], numbers[i + 1]});
  const Extent tile{args.number("w"), args.number("h")};
  if (args.word("fit") == "stretch") {
    const auto [width, height] = nearest_in_shape(source, tile, grids);
    return {{source.width, width, width}, {source.height, height, height}};
  }
  const Extent size = keeping_most(source, tile, grids);
  const Scalar across = size.width / source.width;
  const Scalar down = size.height / source.height;
  const Extent scaled = smaller(size, choose(across < down, {size.width, ceil(source.height * across)},
                                             {ceil(source.width * down), size.height}));
  return centered_spans(source, scaled, size);
}

}  // namespace pf::ops
