// A Reduce takes only integers, so each statistic is exact, or rounds in a way that no order of work can
// change.
#include "ops/population.hpp"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "ir/elementary.hpp"
#include "ops/device_numbers.hpp"

namespace pf::ops {
namespace {

using Total = ir::Reduce::Total;

int least_of(const Format& format) { return static_cast<int>(integer_range(format).first); }

/// Whether each channel is a code over that full scale or, with a full scale of 0, an integer of up to 16
/// bits.
bool has_whole_values(const ir::Graph& graph, ir::NodeId last, std::uint32_t full_scale) {
  using ir::Op;
  std::vector<std::vector<bool>> nodes;  // For each channel.
  for (ir::NodeId id = 0; id <= last; ++id) {
    std::vector<bool> channels(graph[id].channels.size());
    if (graph.as<ir::Pick>(id) != nullptr) channels = nodes[graph[id].inputs[0]];
    if (const auto* map = graph.as<ir::Map>(id)) {
      const std::vector<ir::Origin> origins = graph.origins(graph[id].inputs);
      const std::vector<ir::Instruction>& code = map->program.code;
      std::vector<bool> values;
      for (const auto& [op, kind, operands, imm] : code) {
        bool is_whole = (op == Op::input || op == Op::load) && nodes[origins[imm].node][origins[imm].channel];
        if (op == Op::unorm) is_whole = imm == full_scale && code[operands[0]].op == Op::to_float;
        if (op == Op::to_float)
          is_whole = full_scale == 0 && code[operands[0]].op == Op::shift_right;  // As it is loaded.
        if (op == Op::min || op == Op::max || op == Op::select)
          is_whole = values[operands.back()] && values[operands.end()[-2]];
        values.push_back(is_whole);
      }
      for (int c = 0; c < count(channels); ++c) channels[c] = values[map->program.outputs[c]];
    }
    nodes.push_back(std::move(channels));
  }
  return std::ranges::count(nodes.back(), false) == 0;
}

}  // namespace

Picture unrounded(const Picture& in) {
  if (in.is_integer() || holds_floats(in.format)) return in;
  const bool is_plain = !in.format.is_yuv() && in.format.layout != Layout::packed;
  if (is_plain && has_whole_values(*in.graph, in.node, holds_codes(in.format) ? full_scale(in.format, 0) : 0))
    return in;
  return in.with_node(in.node, with_type(in.format, SampleType::f32));
}

Population::Population(const Picture& in, const Location& where, Infinities infinities)
    : in_(in), infinities_(infinities) {
  in_.format = without_yuv(in.format);
  if (in_.format.layout == Layout::packed) in_.format = with_type(in_.format, in_.format.type);
  bits_ = holds_floats(in_.format) ? 32 : bit_depth(in_.format);
  const auto [width, height] = extent_of(in);
  if ((width * height > INT32_MAX).holds()) {
    where.fail("statistics take at most {} pixels, and the image is {:.0f}x{:.0f}", with_commas(INT32_MAX),
               width.pin(), height.pin());
  }
}

Value Population::key_of(Value sample) const {
  if (holds_floats(in_.format)) return as_int(sample) ^ (as_int(sample) >> 31 | INT32_MIN);
  if (bits_ == 32) return sample ^ INT32_MIN;
  const int top = (1 << bits_) - 1;
  if (holds_codes(in_.format)) return quantize(sample, top);
  const int least = least_of(in_.format);
  return ir::clamp(round_to_int(sample), least, least + top) - least;
}

Value Population::sample_of(Value key) const {
  if (holds_floats(in_.format)) return as_float(key ^ ((key ^ -1) >> 31 | INT32_MIN));
  if (bits_ == 32) return key ^ INT32_MIN;
  const int top = (1 << bits_) - 1;
  if (holds_codes(in_.format)) return unorm(key & top, top);
  const Value number = key + least_of(in_.format);
  return in_.is_integer() ? number : to_float(number);
}

Value Population::sample_at(Value fraction) const {
  if (has_full_scale(in_.format)) return fraction;
  const auto [least, greatest] = integer_range(in_.format);
  return ir::affine({{fraction, greatest - least}}, least);
}

ir::NodeId Population::reduce(const ir::Reduce& how, const Terms& terms) const {
  const auto all_terms = [&](const Pixel& pixel) {
    Pixel all;
    for (int c = 0; c < colors(); ++c) {
      std::optional<Value> counts;
      if (holds_floats(in_.format))
        counts = infinities_ == Infinities::count ? equal(pixel[c], pixel[c]) : abs(pixel[c]) < INFINITY;
      if (has_alpha(in_.format)) {
        const Value shows = (holds_codes(in_.format) ? key_of(pixel.back()) : pixel.back()) > 0;
        counts = counts ? *counts & shows : shows;
      }
      // Among counts, it lies past the last bin.
      const int nothing = how.total >= Total::counts ? how.bins : 0;
      for (const Value term : terms(pixel[c], c))
        all.push_back(counts ? select(*counts, term, nothing) : term);
    }
    return all;
  };
  return graph().reduce(graph().map(in_.node, all_terms), how);
}

Population Population::with_node(ir::NodeId node) const {
  Population other = *this;
  other.in_.node = node;
  return other;
}

Value first_bin_above(Value running_counts, int bins, Value row, Value rank) {
  Value bin = 0;
  for (int step = bins / 2; step > 0; step /= 2)
    bin = bin + select(load(running_counts, bin + (step - 1), row) > rank, 0, step);
  return bin;
}

Value count_before(Value running_counts, Value bin, Value row) {
  const Value earlier = load(running_counts, max(bin - 1, 0), row);
  return select(bin > 0, earlier, 0);
}

std::vector<Scalar> sample_counts(const Population& population, ir::NodeId running_counts, int bins) {
  const auto [width, height] = extent_of(population.picture());
  std::vector counts(population.colors(), width * height);
  for (int c = 0; population.may_leave_out() && c < count(counts); ++c)
    counts[c] = population.graph().read({running_counts}, bins - 1, c, SampleType::i32);
  return counts;
}

ExtremeKeys::ExtremeKeys(const Population& population, bool least, bool greatest)
    : all_bits_(static_cast<int>(~0U >> (32 - population.bits()))) {
  if (least) complements_.push_back(true);
  if (greatest) complements_.push_back(false);
  maxima_ = population.reduce({Total::maximum}, [&](Value sample, int) {
    Pixel keys;
    for (int end = 0; end < ends(); ++end) keys.push_back(turned(population.key_of(sample), end));
    return keys;
  });
}

Value ExtremeKeys::at(Value maxima, Value color, int end) const {
  return turned(load(maxima, 0, color * ends() + end), end);
}

// The greatest complement is that of the least key.
Value ExtremeKeys::turned(Value key, int end) const {
  return !complements_[end] ? key : (all_bits_ < 0 ? key ^ -1 : all_bits_ - key);
}

ir::NodeId extremes(const Population& population, bool least, bool greatest) {
  const ExtremeKeys keys(population, least, greatest);
  return population.graph().map({keys.node()}, 1, 1, [&](const Pixel& maxima) {
    Pixel samples;
    for (int c = 0; c < population.colors(); ++c) {
      for (int end = 0; end < keys.ends(); ++end)
        samples.push_back(population.sample_of(keys.at(maxima[0], c, end)));
    }
    return samples;
  });
}

/// It finds both keys a byte at a time, from the highest, by counting the samples that have the bytes so far.
std::vector<Ranked> samples_at(const Population& population, const TwoRanks& ranks) {
  ir::Graph& graph = population.graph();
  const int searches = 2 * population.colors();
  std::vector<Scalar> counts;
  std::vector<Scalar> known(searches, 0);  // The bits so far of each key, and then its rank among its like.
  for (int shift = population.bits(); shift > 0;) {
    const bool is_first = shift == population.bits();
    const int bits = (shift - 1) % 8 + 1;
    const int bins = 1 << bits;
    shift -= bits;
    const ir::NodeId running = population.reduce({Total::running_counts, bins}, [&](Value sample, int c) {
      const Value leading =
          shift > 0 ? unsigned_shift_right_by(population.key_of(sample), shift) : population.key_of(sample);
      if (is_first) return Pixel{leading};
      const auto digit = [&](int search) { return leading ^ (Value(known[search], ir::Kind::i32) << bits); };
      return Pixel{digit(2 * c), digit(2 * c + 1)};
    });
    if (is_first) {
      counts = sample_counts(population, running, bins);
      for (const Scalar& samples : counts) {
        for (const Scalar& rank : ranks(samples)) known.push_back(ir::max(ir::min(rank, samples - 1), 0));
      }
    }
    known = numbers_of(graph, graph.map({running}, 1, 1, [&](const Pixel& totals) {
      Pixel keys, rests;
      for (int search = 0; search < searches; ++search) {
        const Value row = is_first ? search / 2 : search;
        const Value rank(known[searches + search], ir::Kind::i32);
        const Value bin = first_bin_above(totals[0], bins, row, rank);
        const Value key = Value(known[search], ir::Kind::i32) << bits | bin;
        keys.push_back(shift > 0 ? key : population.sample_of(key));
        if (shift > 0) rests.push_back(rank - count_before(totals[0], bin, row));
      }
      keys.insert(keys.end(), rests.begin(), rests.end());
      return keys;
    }));
  }
  std::vector<Ranked> found;
  for (std::size_t c = 0; c < counts.size(); ++c)
    found.push_back({counts[c], known[2 * c], known[2 * c + 1]});
  return found;
}

Levels::Levels(const Population& population) : population_(population) {
  population.bits() <= 16 ? void(size_ = 1 << population.bits()) : span(1 << 16);
}

Levels::Levels(const Population& population, int size) : population_(population) { span(size); }

void Levels::span(int size) {
  size_ = size;
  bounds_ = numbers_of(population_.graph(), extremes(population_, true, true));
}

Value Levels::of(Value sample, int color) const {
  if (bounds_.empty()) return population_.key_of(sample);
  const Scalar& least = bounds_[std::size_t{2} * color];
  const Scalar range = bounds_[std::size_t{2} * color + 1] - least;
  return quantize((sample - Value(least)) * Value(keep(range > 0, 1 / range)), size_ - 1);
}

ir::NodeId Levels::running_counts(const Population& of_pixels, ir::Reduce how) const {
  how.total = Total::running_counts;
  how.bins = size_;
  return of_pixels.reduce(how, [&](Value sample, int c) { return Pixel{of(sample, c)}; });
}

}  // namespace pf::ops
