// The ops that adjust each colour by its own statistics.
#include "ops/levels.hpp"

#include <numeric>

#include "base/arithmetic.hpp"
#include "ir/elementary.hpp"
#include "ir/flow.hpp"
#include "ops/device_numbers.hpp"

namespace pf::ops {
namespace {

constexpr int byte_codes = 256;

/// The table has a row of codes for each colour.
Picture look_up_bytes(const Picture& in, ir::NodeId table) {
  return look_up(in, table, [](Value sample, int c, Value entries) {
    return unorm(load(entries, quantize(sample, UINT8_MAX), c), UINT8_MAX);
  });
}

Op standardize() {
  return {.name = "standardize",
          .doc =
              "Subtracts each colour's own mean, and divides by its standard deviation. The result is f32, "
              "and 0 where a colour is flat.",
          .build = [](const Picture& in, const Args& args) {
            const Population population = finite_samples_of(unrounded(in), args);
            const std::vector<Moments> all = moments(population, true);
            Picture out = map_color(in, [&](Value v, int c) {
              const Scalar scale = keep(all[c].deviation > 0, 1 / all[c].deviation);
              const Scalar mean = keep(is_number(all[c].mean), all[c].mean);
              // Floats may lie close together, far from 0.
              return population.bits() > 16 ? ir::affine({{v - Value(mean), scale}})
                                            : ir::affine({{v, scale}}, -mean * scale);
            });
            out.format = with_type(in.format, SampleType::f32);
            return out;
          }};
}

/// Pillow truncates a product of doubles, which is at times a hair under the whole number that it should be.
/// This has a bit for each such code, in 8 words for each distance between the darkest and the brightest, and
/// a row for each darkest.
std::vector<std::uint32_t> pillows_shortfalls(std::span<const double> /*arguments*/) {
  constexpr std::size_t words = byte_codes / 32;
  std::vector<std::uint32_t> bits(words * byte_codes * byte_codes);
  for (int darkest = 0; darkest < byte_codes; ++darkest) {
    for (int distance = 1; darkest + distance < byte_codes; ++distance) {
      const double scale = 255.0 / distance;
      for (int step = distance / std::gcd(distance, 255), above = step; above <= distance; above += step) {
        if (static_cast<int>((darkest + above) * scale + -darkest * scale) < above * 255 / distance)
          bits[(darkest * byte_codes + distance) * words + above / 32] |= 1U << above % 32;
      }
    }
  }
  return bits;
}

ir::NodeId add_shortfalls(ir::Graph& graph) {
  return graph.table({{}, pillows_shortfalls}, {{ir::Kind::i32}}, 8 * byte_codes, byte_codes);
}

/// Inside the trace of a table with a row for each colour: what code x becomes.
Value stretched_code(Value darkest, Value brightest, Value shortfalls) {
  const Value distance = max(brightest - darkest, 0);
  const Value above = ir::clamp(ir::pixel_x() - darkest, 0, UINT8_MAX);
  const Value falls_short = shift_right_by(load(shortfalls, distance << 3 | above >> 5, darkest), above) & 1;
  return select(distance > 0, quotient(above * UINT8_MAX, distance) - falls_short, ir::pixel_x());
}

Value count_below_brightest(Value running_counts, int bins, Value row) {
  const Value samples = load(running_counts, bins - 1, row);
  return count_before(running_counts, first_bin_above(running_counts, bins, row, samples - 1), row);
}

/// As `stretched_code`.
Value equalized_code(Value running_counts) {
  const Value step = quotient(count_below_brightest(running_counts, byte_codes, ir::pixel_y()), UINT8_MAX);
  const Value darker = count_before(running_counts, ir::pixel_x(), ir::pixel_y());
  return select(step > 0, unsigned_quotient(darker + (step >> 1), step), ir::pixel_x());
}

/// It stretches between the ranks, unless it `equalizes`.
Picture adjust_bytes(const Picture& in, const Population& population, const TwoRanks& ranks,
                     const Scalar& equalizes) {
  ir::Graph& graph = population.graph();
  const ir::NodeId running = Levels(population).running_counts(population);
  const std::vector<Scalar> counts = sample_counts(population, running, byte_codes);
  const auto entry = [&](const Pixel& tables) {
    const auto code_at = [&](int end) {
      Pixel of_colors;
      for (const Scalar& samples : counts) of_colors.emplace_back(ranks(samples).at(end), ir::Kind::i32);
      return first_bin_above(tables[0], byte_codes, ir::pixel_y(), pick(ir::pixel_y(), of_colors));
    };
    const Value darkest = code_at(0);
    const Value stretched = stretched_code(darkest, code_at(1), tables[1]);
    const Value equalized = equalized_code(tables[0]);
    const Value choice =
        equalizes.is_literal() ? ir::boolean(equalizes.holds()) : Value(equalizes, ir::Kind::i32) > 0;
    return Pixel{ir::clamp(select(choice, equalized, stretched), 0, UINT8_MAX)};
  };
  return look_up_bytes(in,
                       graph.map({running, add_shortfalls(graph)}, byte_codes, population.colors(), entry));
}

/// Extremes are found sooner than counts.
Picture stretch_all_bytes(const Picture& in, const Population& population) {
  ir::Graph& graph = population.graph();
  const ExtremeKeys keys(population, true, true);
  const auto entry = [&](const Pixel& tables) {
    const auto code_at = [&](int end) { return keys.at(tables[0], ir::pixel_y(), end) & UINT8_MAX; };
    const Value darkest = code_at(0);
    return Pixel{ir::clamp(stretched_code(darkest, code_at(1), tables[1]), 0, UINT8_MAX)};
  };
  return look_up_bytes(
      in, graph.map({keys.node(), add_shortfalls(graph)}, byte_codes, population.colors(), entry));
}

std::array<Scalar, 2> first_and_last(const Scalar& samples) { return {0, samples - 1}; }

Picture stretch(const Picture& in, const std::vector<Scalar>& cutoffs, const Args& args) {
  const Population population = finite_samples_of(in, args);
  const auto ranks = [&](const Scalar& samples) {
    const auto cut = [&](const Scalar& percent) { return floor(samples * clamp(percent, 0, 100) / 100); };
    return std::array{cut(cutoffs[0]), samples - 1 - cut(cutoffs[1])};
  };
  const bool takes_all = cutoffs[0].is(0) && cutoffs[1].is(0);
  if (population.is_of_bytes())
    return takes_all ? stretch_all_bytes(in, population) : adjust_bytes(in, population, ranks, 0);

  std::vector<Scalar> bounds;
  if (takes_all) {
    bounds = numbers_of(*in.graph, extremes(population, true, true));
  } else {
    for (const Ranked& ranked : samples_at(population, ranks))
      bounds.insert(bounds.end(), {ranked.first, ranked.second});
  }
  return map_color(in, [&](Value v, int c) {
    const Scalar& darkest = bounds[std::size_t{2} * c];
    const Scalar distance = bounds[std::size_t{2} * c + 1] - darkest;
    const Value stretched = population.sample_at(saturate((v - Value(darkest)) / Value(distance)));
    const Value changes = Value(distance > 0) > 0;
    return select(holds_floats(in.format) ? changes & equal(v, v) : changes, stretched, v);
  });
}

Op autocontrast() {
  return {.name = "autocontrast",
          .doc =
              "Stretches each colour so that its darkest sample becomes black, and its brightest white. A "
              "flat colour "
              "stays as it is. On u8 it equals Pillow's.",
          .args = {{.name = "cutoff",
                    .type = Parameter::Type::numbers,
                    .doc = "the percent of the samples to ignore at each end, or [dark, bright]",
                    .fallback = "0"}},
          .check =
              [](const Args& args) {
                for (const Scalar& percent : args.broadcast("cutoff", 2)) {
                  if ((abs(percent - 50) > 50).surely_holds())
                    args.where("cutoff").fail("cutoff is from 0 to 100, not {}", percent.pin());
                }
              },
          .build = [](const Picture& in,
                      const Args& args) { return stretch(in, args.broadcast("cutoff", 2), args); }};
}

Picture spread_evenly(const Picture& in, const Args& args) {
  const Population population = finite_samples_of(in, args);
  if (population.is_of_bytes()) return adjust_bytes(in, population, first_and_last, 1);
  const Levels levels(population);
  const ir::NodeId running = levels.running_counts(population);
  const std::vector<Scalar> spread =
      numbers_of(*in.graph, in.graph->map({running}, 1, 1, [&](const Pixel& totals) {
        Pixel counts;
        for (int c = 0; c < in.colors(); ++c)
          counts.push_back(count_below_brightest(totals[0], levels.size(), c));
        return counts;
      }));
  return look_up(in, running, [&](Value v, int c, Value totals) {
    const Value fraction = saturate(to_float(count_before(totals, levels.of(v, c), c)) / Value(spread[c]));
    const Value sample = population.sample_at(fraction);
    return select(Value(spread[c]) > 0, sample, v);
  });
}

Op equalize() {
  return {.name = "equalize",
          .doc =
              "Spreads each colour's samples evenly from black to white. A sample becomes the share that is "
              "darker, of "
              "those below the brightest. A flat colour stays as it is. On u8 it equals Pillow's.",
          .build = spread_evenly};
}

}  // namespace

Picture look_up(const Picture& in, ir::NodeId table,
                const std::function<Value(Value, int, Value)>& function) {
  const auto [width, height] = extent_of(in);
  return in.with_node(in.graph->map({in.node, table}, width, height, [&](Pixel pixel) {
    const Value entries = pixel.back();
    pixel.pop_back();
    for (int c = 0; c < in.colors(); ++c) {
      const Value result = function(pixel[c], c, entries);
      pixel[c] = holds_floats(in.format) ? select(equal(pixel[c], pixel[c]), result, pixel[c]) : result;
    }
    return pixel;
  }));
}

Picture equalize_or_stretch(const Picture& in, const Scalar& equalizes, const Args& args) {
  const Population population = finite_samples_of(in, args);
  if (population.is_of_bytes()) return adjust_bytes(in, population, first_and_last, equalizes);
  const Picture stretched = stretch(in, {0, 0}, args);
  return either(equalizes, spread_evenly(in, args), stretched);
}

std::vector<Op> level_ops() { return {standardize(), autocontrast(), equalize(), clahe_op()}; }

}  // namespace pf::ops
