// The ops that give images the shapes of a model's batch.
#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "ir/flow.hpp"
#include "ops/geometry.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

constexpr int max_patch_rows = 16;

std::vector<Parameter> padded_size() {
  return {{.name = "w",
           .doc = "the result's width; by default that of the widest image of a list",
           .fallback = padded_size_params[0],
           .declares = "0"},
          {.name = "h", .doc = "likewise its height", .fallback = padded_size_params[1], .declares = "0"}};
}

/// A side of 0 is the image's own, until a run on a list has found the largest.
Extent padded_extent(const Picture& in, const Args& args) {
  const Extent own = extent_of(in);
  const auto side = [&](std::string_view name, const Scalar& least) {
    const Scalar given = args.number(name);
    if (((floor(given) < given) + (given < 0) + (given > max_side)).holds())
      args.where(name).fail("{} must be a whole number from 0 to {}, not {}", name, with_commas(max_side),
                            given.pin());
    if (((given > 0) * (given < least)).holds())
      args.where().fail("the image is {:.0f}x{:.0f}, so it does not fit in {} = {}; resize it first",
                        own.width.pin(), own.height.pin(), name, given.pin());
    return ir::max(given, least);
  };
  in.graph->unpadded_sizes.push_back(
      {keep(args.number("w") < 1, own.width), keep(args.number("h") < 1, own.height)});
  return {side("w", own.width), side("h", own.height)};
}

Op pad_to() {
  std::vector<Parameter> parameters = padded_size();
  parameters.push_back(fill_parameter());
  return {
      .name = "pad_to",
      .doc = "Pads the image on the right and below, to a size or to that of the largest image of a list.",
      .args = parameters,
      .takes = Takes::anything,
      .changes_size = true,
      .keeps_colors = true,
      .only_moves = always,
      .build = [](const Picture& in, const Args& args) {
        const auto [width, height] = padded_extent(in, args);
        return cut_anywhere(in, {0, 0, width, height}, {ir::Border::constant, fill_of(in, args)}, args);
      }};
}

Op pad_mask() {
  return {.name = "pad_mask",
          .doc = "Makes a bool image of the size that pad_to would, which is true where the image lies.",
          .args = padded_size(),
          .takes = Takes::anything,
          .changes_size = true,
          .build = [](const Picture& in, const Args& args) {
            const Extent own = extent_of(in);
            const auto [width, height] = padded_extent(in, args);
            const ir::NodeId node = in.graph->map({}, width, height, [&](const Pixel&) {
              const Value in_columns = ir::pixel_x() < whole(own.width);
              return Pixel{select(in_columns & (ir::pixel_y() < whole(own.height)), 1, 0)};
            });
            return Picture{.graph = in.graph,
                           .node = node,
                           .format = standard_format(1, SampleType::boolean),
                           .trail = in.trail}
                .read_through(scaled_by(1, 1));
          }};
}

struct Division {
  Value quotient, remainder;
};

/// f32 is exact up to the bound, and quicker.
Division divide(Value number, const Scalar& divisor, const Scalar& bound) {
  const Value quotient = (bound < 0x1p20).holds() ? truncate(fma(number, 1 / divisor, 0.5 / divisor))
                                                  : ir::quotient(number, whole(divisor));
  return {quotient, number - quotient * whole(divisor)};
}

/// A row for each patch.
Picture in_patches(const Picture& in, const Args& args) {
  const Extent image = extent_of(in);
  const std::vector<Scalar> sides = args.broadcast("size", 2);
  const Scalar merge = args.number("merge");
  const Extent groups{image.width / (sides[0] * merge), image.height / (sides[1] * merge)};
  if (((floor(groups.width) < groups.width) + (floor(groups.height) < groups.height)).holds()) {
    args.where().fail("{:.0f}x{:.0f} is no multiple of {:.0f}x{:.0f}; resize it with multiple_of first",
                      image.width.pin(), image.height.pin(), (sides[0] * merge).pin(),
                      (sides[1] * merge).pin());
  }
  const Extent size{sides[0] * sides[1], groups.width * groups.height * merge * merge};
  if ((ir::max(size.width, size.height * max_patch_rows) > max_side).holds())
    args.where().fail("the result would have a side of over {} pixels, which is the limit",
                      with_commas(max_side));
  const auto pick = [&](const Pixel& source) {
    const auto [y, x] = divide(ir::pixel_x(), sides[0], size.width);
    const auto [group, member] = divide(ir::pixel_y(), merge * merge, size.height);
    const auto [group_y, group_x] = divide(group, groups.width, size.height);
    const auto [member_y, member_x] = divide(member, merge, size.height);
    const Value left = (group_x * whole(merge) + member_x) * whole(sides[0]);
    const Value top = (group_y * whole(merge) + member_y) * whole(sides[1]);
    const auto inside = [](Value index, const Scalar& side) { return min(max(index, 0), whole(side - 1)); };
    const Value column = inside(left + x, image.width);
    return load(source, column, inside(top + y, image.height));
  };
  return in.with_node(in.graph->map({in.node}, size.width, size.height, pick)).without_trail();
}

/// Each row becomes one for each channel, so many times over.
Picture with_channels_as_rows(const Picture& in, int copies, const Args& args) {
  if (in.layers() > 1 || in.channels() * copies > max_patch_rows)
    args.where("channels")
        .fail("channels=first takes up to 4 channels, and {} with their copies", max_patch_rows);
  ir::Graph& graph = *in.graph;
  const ir::NodeId repeated = graph.map(in.node, [&](const Pixel& pixel) {
    Pixel all;
    for (const Value& v : pixel) all.insert(all.end(), copies, v);
    return all;
  });
  const int rows = in.channels() * copies;
  const auto [width, height] = extent_of(in);
  const ir::NodeId node = graph.map({repeated}, width, height * rows, [&](const Pixel& source) {
    const Value patch = quotient(ir::pixel_y(), rows);
    const Value row = ir::pixel_y() - patch * rows;
    return Pixel{pick(row, load(source, ir::pixel_x(), patch))};
  });
  Picture out = in.with_node(node, with_channels(in.format, 1));
  out.rows = {node, repeated};
  return out;
}

Op patchify() {
  return {.name = "patchify",
          .doc =
              "Cuts the image into patches or tiles, and makes a row of each. Patches, and the pixels in "
              "each, go by rows.",
          .args = {{.name = "size",
                    .type = Type::numbers,
                    .doc = "of a patch: one number or [width, height]",
                    .domain = Domain::counting},
                   {.name = "channels",
                    .type = Type::word,
                    .doc = "first gives a grey image, with a row for each channel of each patch",
                    .fallback = "last",
                    .words = {"last", "first"}},
                   {.name = "merge",
                    .doc = "the patches of each square of so many a side follow each other",
                    .fallback = "1",
                    .domain = Domain::counting},
                   {.name = "copies",
                    .doc = "with channels=first, how often each row stands, as for the frames of a video",
                    .fallback = "1",
                    .domain = Domain::counting}},
          .takes = Takes::numbers,
          .changes_size = true,
          .check =
              [](const Args& args) {
                if (args.word("channels") == "last" && (args.number("copies") > 1).holds())
                  args.where("copies").fail("copies goes with channels=first");
              },
          .build =
              [](const Picture& in, const Args& args) {
                Picture patches = in_patches(in, args);
                patches.format = without_yuv(patches.format);
                if (args.word("channels") == "last") return patches;
                return with_channels_as_rows(patches, args.number("copies").pin_for_size(), args);
              }};
}

}  // namespace

std::vector<Op> batching_ops() { return {pad_to(), pad_mask(), patchify()}; }

}  // namespace pf::ops
