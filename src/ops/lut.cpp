// The op that looks colours up in a .cube file.
#include <bit>
#include <memory>

#include "base/arithmetic.hpp"
#include "ops/cube.hpp"
#include "ops/op.hpp"
#include "ops/sampling.hpp"

namespace pf::ops {
namespace {

/// So that a GPU loads an entry as one vector.
constexpr int entry_floats = 4;

/// The entries in one row. An input at the top of the domain gives a weight of 0 to entries up to `spare`
/// past the last, so the row goes on that far, and no index needs a clamp.
ir::NodeId add_table(ir::Graph& graph, const std::shared_ptr<const CubeTable>& table, int spare) {
  const int width = count(table->entries) + spare;
  const auto build = [table, width](std::span<const double>) {
    std::vector<std::uint32_t> samples;
    for (const auto& [r, g, b] : table->entries) {
      for (const float v : {r, g, b, 0.0F}) samples.push_back(std::bit_cast<std::uint32_t>(v));
    }
    samples.resize(std::size_t{entry_floats} * width);
    return samples;
  };
  return graph.table({{}, build}, std::vector<ir::Channel>(entry_floats), width, 1);
}

/// Where an input falls along one axis of a table: `fraction` of the way from entry `cell` to the next.
struct Place {
  Value cell, fraction;
};
using Places = std::vector<Place>;

Places places_of(const Pixel& color, const CubeTable& table) {
  const Value last = Scalar(table.size - 1);
  Places places;
  for (int c = 0; c < (table.lattices > 1 ? 4 : 3); ++c) {
    const double low = table.low.at(c % 3), scale = 1 / (table.high.at(c % 3) - low);
    const Value position = saturate(ir::affine({{color[c], scale}}, -low * scale)) * last;
    const Value cell = floor(position);
    places.push_back({cell, position - cell});
  }
  return places;
}

Pixel entry(const Pixel& table, Value index) { return load({table[0], table[1], table[2]}, index, 0); }

/// Exact at both ends.
Value lerp(Value from, Value to, Value fraction) { return fma(fraction, to, (1.0F - fraction) * from); }

Pixel lerp(Pixel from, const Pixel& to, Value fraction) {
  for (int c = 0; c < count(from); ++c) from[c] = lerp(from[c], to[c], fraction);
  return from;
}

Pixel along_curves(const Pixel& table, const Places& at, int /*size*/) {
  Pixel color;
  for (int c = 0; c < 3; ++c) {
    const Value index = round_to_int(at[c].cell);
    const Value from = load(table[c], index, 0);
    color.push_back(lerp(from, load(table[c], index + 1, 0), at[c].fraction));
  }
  return color;
}

/// A cell of a lattice: the index of its first corner, and the steps to the next entry along G and B.
struct Cell {
  Value origin, green, blue;
};

Cell cell_of(const Places& at, int size) {
  const Value n = Scalar(size);
  // No index reaches 2^24, so f32 holds it exactly.
  return {round_to_int(fma(fma(at[2].cell, n, at[1].cell), n, at[0].cell)), whole(size), whole(size * size)};
}

/// Walks from the cell's first corner to its last, along the axes in order of falling fraction. Where
/// fractions tie, the corner between them has no weight, so either order serves.
Pixel tetrahedral(const Pixel& table, const Places& at, int size) {
  const auto [origin, green, blue] = cell_of(at, size);
  const Value r = at[0].fraction;
  const Value g = at[1].fraction;
  const Value b = at[2].fraction;
  const Value upper = max(r, g);
  const Value lower = min(r, g);
  const Value high = max(upper, b);
  const Value middle = max(lower, min(upper, b));
  const Value low = min(lower, b);
  const Value red_leads = r > g;
  const Value blue_leads = b > upper;
  const Value blue_trails = b < lower;
  const Value first_step = select(blue_leads, blue, select(red_leads, 1, green));
  const Value last_step = select(blue_trails, blue, select(red_leads, green, 1));
  const Value end = origin + whole(size * size + size + 1);

  const std::array indices{origin, origin + first_step, end - last_step, end};
  const std::array weights{1.0F - high, high - middle, middle - low, low};
  Pixel color = entry(table, origin);
  for (Value& v : color) v = v * weights[0];
  for (int k = 1; k < 4; ++k) {
    const Pixel corner = entry(table, indices.at(k));
    for (int c = 0; c < 3; ++c) color[c] = fma(corner[c], weights.at(k), color[c]);
  }
  return color;
}

Pixel trilinear(const Pixel& table, const Places& at, int size) {
  const Cell cell = cell_of(at, size);
  const auto edge = [&](Value index) {
    const Pixel from = entry(table, index);
    return lerp(from, entry(table, index + 1), at[0].fraction);
  };
  const auto face = [&](Value index) {
    const Pixel from = edge(index);
    return lerp(from, edge(index + cell.green), at[1].fraction);
  };
  const Pixel from = face(cell.origin);
  return lerp(from, face(cell.origin + cell.blue), at[2].fraction);
}

/// For a picture that has R, G and B.
Picture look_up(Picture in, const std::shared_ptr<const CubeTable>& table, int spare,
                Pixel (*interpolate)(const Pixel&, const Places&, int)) {
  ir::Graph& graph = *in.graph;
  const ir::NodeId entries = add_table(graph, table, spare);
  in.node = graph.map({in.node, entries}, graph[in.node].width, graph[in.node].height, [&](const Pixel& p) {
    Pixel out = interpolate({p.end() - entry_floats, p.end()}, places_of(p, *table), table->size);
    if (in.channels() == 4) out.push_back(p[3]);
    return out;
  });
  return in;
}

/// Looks in the two lattices on either side of the fourth channel, each as a part of one long blue axis.
Picture look_up_four(const Picture& in, const std::shared_ptr<const CubeTable>& table,
                     Pixel (*interpolate)(const Pixel&, const Places&, int)) {
  const int n = table->size;
  const ir::NodeId entries = add_table(*in.graph, table, n * n * n + n * n + n + 1);
  const auto [width, height] = extent_of(in);
  const ir::NodeId colors = in.graph->map({in.node, entries}, width, height, [&](const Pixel& p) {
    const Places at = places_of(p, *table);
    const auto in_lattice = [&](Value lattice) {
      const Place blue{fma(lattice, Scalar(n), at[2].cell), at[2].fraction};
      return interpolate({p.end() - entry_floats, p.end()}, {at[0], at[1], blue}, n);
    };
    const Pixel before = in_lattice(at[3].cell);
    return lerp(before, in_lattice(at[3].cell + 1.0F), at[3].fraction);
  });
  Format format = with_channels(in.format, 3);
  format.alpha = Alpha::straight;
  return in.with_node(colors, format);
}

Pixel spread_grey(Pixel pixel) {
  const Value grey = pixel[0];
  pixel.insert(pixel.begin(), 2, grey);
  return pixel;
}

Op lut() {
  return {
      .name = "lut",
      .doc =
          "Looks each colour up in a .cube file. The file holds a 1D table, a 3D table, or a 1D shaper and "
          "then a 3D table. Inputs are clamped to its domain (DOMAIN_MIN and DOMAIN_MAX, or Resolve's "
          "INPUT_RANGE), and NaN counts as the low end. Under LUT_IN_VIDEO_RANGE and LUT_OUT_VIDEO_RANGE, "
          "that side of the table has black at 64/1023 and white at 940/1023. A 1D table is interpolated "
          "linearly. Grey becomes "
          "RGB. With LUT_4D_SIZE, up to 33, a table takes four channels, such as inks, to RGB. The file is "
          "read once, when the pipeline is made.",
      .args = {{.name = "file", .type = Parameter::Type::text, .doc = "the path, in quotes"},
               {.name = "interpolation",
                .type = Parameter::Type::word,
                .doc = "within a cell of a 3D table",
                .fallback = "tetrahedral",
                .words = {"tetrahedral", "trilinear"}}},
      .needs_colors = true,
      .file = {"the LUT",
               [](TextFile& file) -> std::any { return std::make_shared<const Cube>(read_cube(file)); }},
      .build = [](const Picture& in, const Args& args) {
        const auto& cube = args.file<std::shared_ptr<const Cube>>();
        const auto interpolate = args.word("interpolation") == "trilinear" ? trilinear : tetrahedral;
        if (cube->lattice.lattices > 1) {
          if (in.channels() != 4) args.where().fail("a 4D table takes four channels, not {}", in.channels());
          return look_up_four(in, {cube, &cube->lattice}, interpolate);
        }
        Picture out = in.channels() < 3 ? map(in, spread_grey) : in;
        if (cube->curves.size != 0) out = look_up(out, {cube, &cube->curves}, 1, along_curves);
        const int n = cube->lattice.size;
        if (n == 0) return out;
        return look_up(out, {cube, &cube->lattice}, n * n + n + 1, interpolate);
      }};
}

}  // namespace

std::vector<Op> lut_ops() { return {lut()}; }

}  // namespace pf::ops
