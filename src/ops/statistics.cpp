// The ops whose results are statistics, as small images with a channel for each colour.
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "ir/flow.hpp"
#include "ops/op.hpp"
#include "ops/population.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

constexpr int max_bins = 1 << 16, max_percentiles = 16;

Picture result(const Population& population, ir::NodeId node, Format format) {
  const Picture& in = population.picture();
  format = with_channels(format, in.colors() * in.layers());
  return {in.graph, node, format};
}

Format of_type(const Population& population, SampleType type) {
  Format format = with_type(population.picture().format, type);
  format.labels = false;
  return format;
}

/// A row of f32 pixels, from the numbers of each.
Picture row_of(const Population& population, const std::vector<std::vector<Scalar>>& pixels) {
  const ir::NodeId node = population.graph().map({}, count(pixels), 1, [&](const Pixel&) {
    Pixel pixel;
    for (int c = 0; c < population.colors(); ++c) {
      Pixel column;
      for (const std::vector<Scalar>& numbers : pixels) column.emplace_back(numbers[c]);
      pixel.push_back(count(column) > 1 ? pick(ir::pixel_x(), column) : column[0]);
    }
    return pixel;
  });
  return result(population, node, of_type(population, SampleType::f32));
}

template <Scalar Moments::* wanted>
Op moment(std::string_view name, std::string_view doc) {
  return {.name = name,
          .doc = doc,
          .takes = Takes::numbers,
          .changes_size = true,
          .build = [](const Picture& in, const Args& args) {
            const Population population(unrounded(in), args.where());
            std::vector<Scalar> numbers;
            for (const Moments& own : moments(population, wanted == &Moments::deviation))
              numbers.push_back(own.*wanted);
            return row_of(population, {numbers});
          }};
}

template <bool is_least>
Op extreme(std::string_view name, std::string_view doc) {
  return {.name = name,
          .doc = doc,
          .takes = Takes::numbers,
          .changes_size = true,
          .build = [](const Picture& in, const Args& args) {
            const Population population(unrounded(in), args.where());
            return result(population, extremes(population, is_least, !is_least),
                          Population(in, args.where()).picture().format);
          }};
}

/// Like NumPy's, the last bin has the top of the range too. What lies outside gives `bins`.
Value bin_in_range(Value number, const Scalar& low, const Scalar& high, int bins) {
  const Value place = (number - Value(low)) * Value(bins / (high - low));
  const Value bin = min(max(truncate(place), 0), bins - 1);
  const Value is_above = number >= Value(low);
  return select(is_above & (number <= Value(high)), bin, bins);
}

Picture count_samples(const Picture& in, const Args& args) {
  const Population population(in, args.where());
  const int bins = args.number("bins").pin_for_size();
  const auto bin_of = [&](Value sample) {
    const Value key = population.key_of(sample);
    if (args.has("range"))
      return bin_in_range(to_float(population.sample_of(key)), args.numbers("range")[0],
                          args.numbers("range")[1], bins);
    if (holds_floats(in.format)) return bin_in_range(sample, 0, holds_labels(in.format) ? bins : 1, bins);
    if (in.is_integer()) return sample;
    return bins == 1 << population.bits() ? key : unsigned_shift_right_by(key * bins, population.bits());
  };
  const ir::NodeId counts = population.reduce({ir::Reduce::Total::counts, bins},
                                              [&](Value sample, int) { return Pixel{bin_of(sample)}; });
  const ir::NodeId row = in.graph->map({counts}, bins, 1, [&](const Pixel& totals) {
    Pixel pixel;
    for (int c = 0; c < population.colors(); ++c) pixel.push_back(load(totals[0], ir::pixel_x(), c));
    return pixel;
  });
  return result(population, row, of_type(population, SampleType::i32));
}

void check_histogram(const Args& args) {
  if ((args.number("bins") > max_bins).holds())
    args.where("bins").fail("a histogram has at most {} bins", with_commas(max_bins));
  if (!args.has("range")) return;
  const std::vector<Scalar>& range = args.numbers("range");
  if (range.size() != 2 || (1 - (range[0] < range[1])).surely_holds())
    args.where("range").fail("range takes two numbers, the lower first");
}

Op histogram() {
  return {
      .name = "histogram",
      .doc =
          "Counts each colour's samples in equal bins, as one row of i32. Without a range, the bins share "
          "all "
          "the values of an 8- or 16-bit type, or for floats those from 0 to 1; for labels and i32, bin k "
          "counts "
          "the number k. Samples outside the range are left out, and its top belongs to the last bin.",
      .args = {{.name = "bins", .doc = "the result's width", .fallback = "256", .domain = Domain::counting},
               {.name = "range",
                .type = Type::numbers,
                .doc = "[low, high], as sample values",
                .optional = true}},
      .takes = Takes::numbers,
      .changes_size = true,
      .check = check_histogram,
      .build = count_samples};
}

std::vector<Scalar> percentile_of(const Population& population, const Scalar& percent) {
  const auto place_among = [&](const Scalar& samples) {
    return clamp(percent, 0, 100) / 100 * (samples - 1);
  };
  const auto ranks = [&](const Scalar& samples) {
    return std::array{floor(place_among(samples)), ceil(place_among(samples))};
  };
  std::vector<Scalar> numbers;
  for (const auto& [samples, below, above] : samples_at(population, ranks)) {
    const Scalar fraction = place_among(samples) - floor(place_among(samples));
    // In this form, an infinity at either rank stays one.
    const Scalar between = (1 - fraction) * below + keep(fraction > 0, fraction * above);
    numbers.push_back(between + keep(samples < 1, NAN));
  }
  return numbers;
}

Op percentile() {
  return {
      .name = "percentile",
      .doc =
          "Gives the value of each colour that so many percent of its samples lie below, as f32. Between two "
          "samples it goes linearly, as NumPy's does, so percentile(50) is the median.",
      .args = {{.name = "q",
                .type = Type::gathered,
                .doc = "from 0 to 100; up to 16 give a row of as many pixels"}},
      .takes = Takes::numbers,
      .changes_size = true,
      .check =
          [](const Args& args) {
            if (count(args.numbers("q")) > max_percentiles)
              args.where("q").fail("q has at most {} numbers", max_percentiles);
            for (const Scalar& q : args.numbers("q")) {
              if ((abs(q - 50) > 50).surely_holds())
                args.where("q").fail("q is from 0 to 100, not {}", q.pin());
            }
          },
      .build =
          [](const Picture& in, const Args& args) {
            const Population population(unrounded(in), args.where());
            std::vector<std::vector<Scalar>> pixels;
            for (const Scalar& q : args.numbers("q")) pixels.push_back(percentile_of(population, q));
            return row_of(population, pixels);
          }};
}

}  // namespace

std::vector<Op> statistic_ops() {
  return {
      moment<&Moments::mean>("mean", "Gives the mean of each colour, as one pixel of f32."),
      moment<&Moments::deviation>("stddev",
                                  "Gives the standard deviation of each colour, as one pixel of f32. It "
                                  "divides by the number of samples, as NumPy's does."),
      extreme<true>("minimum", "Gives the least sample of each colour, as one pixel of the image's type."),
      extreme<false>("maximum",
                     "Gives the greatest sample of each colour, as one pixel of the image's type."),
      histogram(),
      percentile()};
}

}  // namespace pf::ops
