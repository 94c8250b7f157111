// The ops that lay an image over something, or make several.
#include <algorithm>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "ops/color_names.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

/// By then, the largest image is down to one pixel.
constexpr int max_levels = 31;

/// A pixel whose colours are multiplied by its alpha.
struct Layer {
  Pixel colors;
  std::optional<Value> alpha;  ///< None is opaque.

  [[nodiscard]] Value opacity() const { return alpha.value_or(1.0F); }
};

Layer layer_of(Pixel pixel, const Format& format, int colors) {
  std::optional<Value> alpha;
  if (has_alpha(format)) {
    if (format.alpha == Alpha::straight) pixel = premultiply(pixel);
    alpha = pixel.back();
    pixel.pop_back();
  }
  pixel.resize(colors, Value(pixel.front()));
  return {pixel, alpha};
}

void check_partner(const Picture& in, const Picture& other, std::string_view name, const Location& where) {
  const Extent a = extent_of(in), b = extent_of(other);
  if (differ(a, b)) {
    where.fail("the image is {}x{}, but {} is {}x{}; resize, crop or pad one to the other's size",
               a.width.pin(), a.height.pin(), name, b.width.pin(), b.height.pin());
  }
  check_has_floats(other, name, where);
  const int own = in.colors() * in.layers(), others = other.colors() * other.layers();
  const bool has_layers = std::max(in.layers(), other.layers()) > 1;
  if (own != others &&
      (has_layers ? std::min(in.format.channels(), other.format.channels()) : std::min(own, others)) != 1) {
    where.fail("the image has {} {}, but {} has {}; swizzle one to match the other",
               has_layers ? in.format.channels() : own, has_layers ? "channels" : "colours", name,
               has_layers ? other.format.channels() : others);
  }
}

/// Combines `in` with `other`, the image of the argument `name`, pixel by pixel. The result has an alpha if
/// `function` gives one, of the kind that `in` has, or else the other image.
Picture blend(const Picture& in, const Picture& other, const Args& args, std::string_view name,
              const std::function<Layer(const Layer&, const Layer&)>& function) {
  check_partner(in, other, args.text(name), args.where(name));
  const int colors = std::max(in.colors(), other.colors());
  const Alpha kind = has_alpha(in.format) ? in.format.alpha : other.format.alpha;

  ir::Graph& graph = *in.graph;
  const ir::NodeId both = graph.map({in.node, other.node}, graph[in.node].width, graph[in.node].height,
                                    [](const Pixel& pixel) { return pixel; });
  const Format format = other.layers() > 1 ? with_channels(in.format, other.layers()) : in.format;
  Picture result = map(in.with_node(both, format), [&](const Pixel& pixel) {
    const auto middle = pixel.begin() + in.channels();
    auto [blended, alpha] = function(layer_of({pixel.begin(), middle}, in.format, colors),
                                     layer_of({middle, pixel.end()}, other.format, colors));
    if (!alpha) return blended;
    if (colors % 2 == 0) args.where(name).fail("an image with alpha=none has no room for the other's alpha");
    blended.push_back(*alpha);
    return kind == Alpha::straight ? unpremultiply(blended) : blended;
  });
  const Alpha of_data = in.colors() == colors ? in.format.alpha : other.format.alpha;
  if (result.channels() % 2 == 0) result.format.alpha = result.channels() == colors ? of_data : kind;
  if (!result.trail) result.trail = other.trail;
  return result;
}

Op over() {
  return {.name = "over",
          .doc =
              "Lays the image over a background of the same size. With colours multiplied by their alpha, "
              "each channel is image + background * (1 - the image's alpha). A missing alpha is 1, grey "
              "spreads to colour, and the result has an alpha if the background has.",
          .args = {{.name = "background", .type = Type::image, .doc = "what shows through"}},
          .needs_colors = true,
          .build = [](const Picture& in, const Args& args) {
            return blend(assuming_alpha(in), assuming_alpha(args.image("background")), args, "background",
                         [](Layer top, const Layer& bottom) {
                           const Value through = 1.0F - top.opacity();
                           for (int c = 0; c < count(top.colors); ++c)
                             top.colors[c] = fma(bottom.colors[c], through, top.colors[c]);
                           if (!bottom.alpha) return Layer{top.colors, std::nullopt};
                           return Layer{top.colors, fma(*bottom.alpha, through, top.opacity())};
                         });
          }};
}

/// One value if it is a grey.
std::vector<Scalar> plain_color(const Args& args) {
  const auto [red, green, blue, alpha] = color_named(args.word("color"), args.where("color"));
  if (alpha < 1) args.where("color").fail("the colour to lay an image over has to be opaque");
  return red == green && green == blue ? std::vector<Scalar>{red} : std::vector<Scalar>{red, green, blue};
}

Op flatten_op() {
  return {.name = "flatten",
          .doc =
              "Lays the image over a plain colour, which leaves it without alpha. Grey becomes RGB if the "
              "colour has "
              "three values. An image without alpha stays as it is.",
          .args = {{.name = "color",
                    .type = Type::gathered,
                    .or_word = Parameter::OrWord::color,
                    .doc = "one value, or R, G and B; white by default",
                    .optional = true}},
          .build = [](const Picture& in, const Args& args) {
            if (!args.has("color") || in.layers() > 1) return flatten(in);
            if (args.is_word("color")) return flatten(in, plain_color(args));
            return flatten(in, args.samples("color", in, args.numbers("color").size() == 1 ? 1 : 3));
          }};
}

Op mix() {
  return {.name = "mix",
          .doc =
              "Fades towards another image of the same size. With colours multiplied by their alpha, each "
              "channel is image * (1 - amount) + other * amount. A missing alpha is 1, grey spreads to "
              "colour, and the result has an alpha if either has.",
          .args = {{.name = "other", .type = Type::image, .doc = "the image at amount=1"},
                   {.name = "amount", .doc = "beyond 0 and 1, it extrapolates", .fallback = "0.5"}},
          .build = [](const Picture& in, const Args& args) {
            const Scalar amount = args.number("amount");
            const auto fade = [&](Value a, Value b) { return ir::affine({{a, 1 - amount}, {b, amount}}); };
            // Beside an image that has an alpha, or fewer channels, a last channel is no data.
            const Picture& other = args.image("other");
            const bool are_alike = in.colors() == other.colors();
            return blend(are_alike ? in : assuming_alpha(in), are_alike ? other : assuming_alpha(other), args,
                         "other", [&](Layer a, const Layer& b) {
                           for (int c = 0; c < count(a.colors); ++c)
                             a.colors[c] = fade(a.colors[c], b.colors[c]);
                           if (a.alpha || b.alpha) a.alpha = fade(a.opacity(), b.opacity());
                           return a;
                         });
          }};
}

/// It has all of pyrdown's arguments, so pyrdown can check them and build each level.
Op pyramid() {
  const std::vector<Op> filters = filter_ops();
  std::vector<Parameter> parameters = std::ranges::find(filters, "pyrdown", &Op::name)->args;
  parameters.insert(parameters.begin(),
                    {.name = "levels", .doc = "how many times to halve", .domain = Domain::counting});
  parameters.push_back(
      {.name = "name", .type = Type::text, .doc = "what the outputs' names start with", .fallback = "level"});
  return {.name = "pyramid",
          .doc =
              "Applies pyrdown again and again, with an output for each level. They are called level1, which "
              "has half the size, level2 and so on, and the chain goes on with the smallest. Nothing is "
              "rounded between levels.",
          .args = parameters,
          .changes_size = true,
          .keeps_colors = true,
          .check =
              [](const Args& args) {
                if ((args.number("levels") > max_levels).holds()) {
                  args.where("levels").fail("levels is at most {}, which leaves any image one pixel",
                                            max_levels);
                }
                find_op("pyrdown")->check(args);
              },
          .build_outputs =
              [](const Picture& in, const Args& args) {
                std::vector<NamedPicture> levels;
                for (int level = 1; level <= args.number("levels").pin_for_size(); ++level) {
                  Picture half = find_op("pyrdown")->build(level == 1 ? in : levels.back().picture, args);
                  half.color_space = in.color_space;
                  levels.push_back({fmt::format("{}{}", args.text("name"), level), half});
                }
                return levels;
              }};
}

}  // namespace

std::vector<Op> compose_ops() { return {over(), overlay_op(), flatten_op(), mix(), pyramid()}; }

}  // namespace pf::ops
