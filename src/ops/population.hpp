// The colours of a picture as statistics see them, and what is worked out over them.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "base/location.hpp"
#include "ops/picture.hpp"

namespace pf::ops {

/// The picture as f32, unless its values are plainly whole samples of its own type, as those of a file are.
Picture unrounded(const Picture& in);

/// Its samples are rounded as the picture would store them. NaN and fully transparent pixels are left out.
class Population {
 public:
  enum class Infinities : std::uint8_t { count, left_out };

  Population(const Picture& in, const Location& where, Infinities infinities = Infinities::count);

  [[nodiscard]] const Picture& picture() const { return in_; }
  [[nodiscard]] ir::Graph& graph() const { return *in_.graph; }
  [[nodiscard]] int colors() const { return in_.colors(); }
  /// Of a key: the unsigned number that stands for a sample, and has its order.
  [[nodiscard]] int bits() const { return bits_; }
  [[nodiscard]] bool is_of_bytes() const { return holds_codes(in_.format) && bits_ == 8; }
  [[nodiscard]] bool may_leave_out() const { return has_alpha(in_.format) || holds_floats(in_.format); }

  // Inside a trace.

  [[nodiscard]] Value key_of(Value sample) const;
  [[nodiscard]] Value sample_of(Value key) const;
  /// The sample that lies so far along the range of the type, which for floats is from 0 to 1.
  [[nodiscard]] Value sample_at(Value fraction) const;

  /// Gives what a sample of that colour adds to some totals.
  using Terms = std::function<Pixel(Value sample, int color)>;
  /// The totals of a colour follow those of the colour before.
  [[nodiscard]] ir::NodeId reduce(const ir::Reduce& how, const Terms& terms) const;

  /// The same population, as the pixels of that node.
  [[nodiscard]] Population with_node(ir::NodeId node) const;

 private:
  Picture in_;
  Infinities infinities_;
  int bits_;
};

/// Inside a trace: the first of so many bins, a power of two, whose running count is above `rank`, or else
/// the last. They start at column 0.
Value first_bin_above(Value running_counts, int bins, Value row, Value rank);

/// Inside a trace: the running count of the bins before that one.
Value count_before(Value running_counts, Value bin, Value row);

/// Of each colour, by the running counts of so many bins.
std::vector<Scalar> sample_counts(const Population& population, ir::NodeId running_counts, int bins);

/// The least or the greatest key of each colour, or both in turn.
class ExtremeKeys {
 public:
  ExtremeKeys(const Population& population, bool least, bool greatest);

  [[nodiscard]] ir::NodeId node() const { return maxima_; }
  [[nodiscard]] int ends() const { return static_cast<int>(complements_.size()); }
  /// Inside a trace that reads `node`.
  [[nodiscard]] Value at(Value maxima, Value color, int end) const;

 private:
  [[nodiscard]] Value turned(Value key, int end) const;

  int all_bits_;
  std::vector<bool> complements_;  // For each end.
  ir::NodeId maxima_;
};

/// A 1x1 Map with the least or the greatest sample of each colour, or with both in turn. Without any, a float
/// is NaN.
ir::NodeId extremes(const Population& population, bool least, bool greatest);

struct Moments {
  Scalar mean, deviation;
};

/// Of each colour. Without any sample they are NaN.
std::vector<Moments> moments(const Population& population, bool with_deviation);

/// From the number of samples, the ranks of two of them, counted from 0.
using TwoRanks = std::function<std::array<Scalar, 2>(const Scalar& samples)>;

struct Ranked {
  Scalar samples, first, second;
};

/// For each colour, the samples at those ranks, or at the nearest that there are.
std::vector<Ranked> samples_at(const Population& population, const TwoRanks& ranks);

/// Sorts samples into levels, evenly. By default, integers of up to 16 bits each have their own, and floats
/// have 65,536 from the least to the greatest.
class Levels {
 public:
  explicit Levels(const Population& population);
  /// So many, from the least sample to the greatest.
  Levels(const Population& population, int size);

  [[nodiscard]] int size() const { return size_; }
  /// Inside a trace.
  [[nodiscard]] Value of(Value sample, int color) const;
  [[nodiscard]] ir::NodeId running_counts(const Population& of_pixels, ir::Reduce how = {}) const;

 private:
  void span(int size);

  Population population_;
  int size_ = 0;
  std::vector<Scalar> bounds_;  // The least and the greatest of each colour, or none.
};

}  // namespace pf::ops
