// The host program: the arithmetic, in double, that turns params and input sizes into everything that
// is the same for all pixels, such as output sizes, filter taps and folded matrices.
//
// A plan holds Scalars instead of numbers, so it serves new sizes and arguments by running this again.
// Some Scalars are *device numbers*, which differ from image to image and which the host never learns.
#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <variant>
#include <vector>

#include "pixfuse/format.hpp"

namespace pf::ir {

class HostProgram;

enum class HostOp : std::uint8_t {
  add,
  sub,
  mul,
  div,
  min,
  max,
  less,
  floor,
  round,
  sqrt,
  exponent,
  power_of_two,  ///< Of a whole number.
  keep,          ///< a, or 0 if b is 0.
  low_word,      ///< These two give half of a double's bits, as an i32.
  high_word,
  // Libraries round these differently, so for a device number they are traced as polynomials.
  pow,
  exp,
  sin,
  cos
};

double evaluate(HostOp op, double a, double b);

/// Thrown where something needs the value of a device number. The op's caller says which argument that was.
struct NotOnHost : std::logic_error {
  explicit NotOnHost(int slot)
      : std::logic_error("internal error in pixfuse: a device number was pinned"), slot(slot) {}
  int slot;
};

/// A number in a host program, or a literal that is not yet in one. A *layered* one has a value for each
/// layer of a node, and arithmetic goes layer by layer.
class Scalar {
 public:
  Scalar(double literal = 0) : value_(literal) {}

  /// The value in this trace. What is built from it holds only while the value stays, so the host
  /// program remembers to check that. Pin a comparison, not its operands, to keep a plan general. Of
  /// layers, it takes the greatest, so a comparison holds if it does for any.
  [[nodiscard]] double pin() const;
  /// The value in this trace, for a report on it. Nothing that is built may depend on it. That of a device
  /// number is NaN.
  [[nodiscard]] double peek() const { return value_; }
  /// Whether it is the same in every run.
  [[nodiscard]] bool is_literal() const { return program_ == nullptr; }
  /// Pins a number from which the size of an image is then worked out, such as a step.
  [[nodiscard]] int pin_for_size() const;
  /// Pins a comparison.
  [[nodiscard]] bool holds() const { return pin() != 0; }
  /// The same for one that may be a device number, of which nothing is known.
  [[nodiscard]] bool surely_holds() const { return !is_on_device() && holds(); }
  [[nodiscard]] bool may_hold() const { return is_on_device() || holds(); }

  [[nodiscard]] bool is_on_device() const;
  /// Throws if it is.
  void require_on_host() const;

  /// Whether the two are equal whatever the inputs, as far as that is plain from how they were made.
  [[nodiscard]] bool is(const Scalar& other) const {
    return program_ == other.program_ && slot_ == other.slot_ && value_ == other.value_;
  }

  [[nodiscard]] int layers() const;
  /// One that is not layered is the same for all. The layers of a device number cannot be had.
  [[nodiscard]] Scalar layer(int index) const;

  static Scalar apply(HostOp op, const Scalar& a, const Scalar& b = 0);

 private:
  friend class HostProgram;
  Scalar(HostProgram* program, int slot, double value) : program_(program), slot_(slot), value_(value) {}

  HostProgram* program_ = nullptr;
  int slot_ = 0;
  double value_;
};

inline Scalar operator+(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::add, a, b); }
inline Scalar operator-(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::sub, a, b); }
inline Scalar operator*(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::mul, a, b); }
inline Scalar operator/(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::div, a, b); }
inline Scalar operator-(const Scalar& a) { return a * -1; }
inline Scalar min(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::min, a, b); }
inline Scalar max(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::max, a, b); }
inline Scalar abs(const Scalar& a) { return max(a, -a); }
inline Scalar floor(const Scalar& a) { return Scalar::apply(HostOp::floor, a); }
/// The power of two at or below a, as its exponent.
inline Scalar exponent(const Scalar& a) { return Scalar::apply(HostOp::exponent, a); }
/// Halves go to even.
inline Scalar round(const Scalar& a) { return Scalar::apply(HostOp::round, a); }
inline Scalar ceil(const Scalar& a) { return -floor(-a); }
/// 1 or 0; 0 if either is NaN.
inline Scalar operator<(const Scalar& a, const Scalar& b) { return Scalar::apply(HostOp::less, a, b); }
inline Scalar operator>(const Scalar& a, const Scalar& b) { return b < a; }
inline Scalar sqrt(const Scalar& a) { return Scalar::apply(HostOp::sqrt, a); }
inline Scalar power_of_two(const Scalar& whole) { return Scalar::apply(HostOp::power_of_two, whole); }
/// The number, or 0 unless the condition holds.
inline Scalar keep(const Scalar& condition, const Scalar& a) {
  return Scalar::apply(HostOp::keep, a, condition);
}
inline Scalar select(const Scalar& condition, const Scalar& a, const Scalar& b) {
  return keep(condition, a) + keep(1 - condition, b);
}
inline Scalar clamp(const Scalar& a, const Scalar& low, const Scalar& high) { return min(max(a, low), high); }
/// By Veltkamp's split, for a number of a usual size.
inline Scalar rounded_to_f32(const Scalar& a) {
  const Scalar larger = a * (0x1p29 + 1);
  return larger - (larger - a);
}
/// 1, or 0 for NaN.
inline Scalar is_number(const Scalar& a) { return abs(a) > -1; }
Scalar sum(std::span<const Scalar> terms);

/// A sample in memory, of type f32, i32, f64 or i64.
struct SampleRead {
  int source = 0;  ///< An index of Graph::sources.
  int x = 0, y = 0;
  SampleType type = SampleType::f32;
};

/// A random number from 0 up to 1: see ir/random.hpp.
struct Draw {
  int number = 0;
};

struct DeviceNumber {
  struct Result {
    HostOp op;
    Scalar a, b;
  };

  std::variant<SampleRead, Draw, Result> origin;
  int layers = 1;
};

/// Scalars point at their program, so it stays where it is.
class HostProgram {
 public:
  HostProgram() = default;
  HostProgram(const HostProgram&) = delete;
  HostProgram& operator=(const HostProgram&) = delete;
  ~HostProgram() = default;

  /// The next input of `run`, whose value in this trace is `value`.
  Scalar input(double value);

  /// With these values, a layer each.
  Scalar layered(std::span<const Scalar> values);
  /// Those of the layers of the scalar in that slot, or none.
  [[nodiscard]] std::span<const int> layer_slots(int slot) const;

  Scalar add(const DeviceNumber& number);
  /// A draw that is independent of all earlier ones.
  Scalar draw() { return add({Draw{draws_++}}); }
  [[nodiscard]] int draws() const { return draws_; }
  /// Makes the next draws repeat those that came after so many.
  void rewind(int draws) { draws_ = draws; }
  /// Null for a number of the host.
  [[nodiscard]] const DeviceNumber* device_number(int slot) const;
  /// The device numbers among these slots, and all that those are made of, each after its operands.
  [[nodiscard]] std::vector<int> device_numbers_behind(std::span<const int> slots) const;

  /// Where `run` leaves the scalar. Equal literals get separate slots: no structure depends on a value.
  int slot_of(const Scalar& scalar);
  [[nodiscard]] std::size_t slots() const { return values_.size(); }
  Scalar at(int slot) { return {this, slot, slot < first_device_slot ? values_[slot] : NAN}; }

  /// The value of every slot, or nothing if a pinned value differs from the trace's.
  [[nodiscard]] std::optional<std::vector<double>> run(std::span<const double> inputs) const;
  /// Likewise, in the memory of `values`. Says whether the pinned values are the trace's.
  bool run(std::span<const double> inputs, std::vector<double>& values) const;

  /// Once nothing more is traced: leaves out each step that repeats another, and each that neither these
  /// slots nor a pin depends on. `run` then leaves other slots with any value.
  void prune(std::span<const int> wanted);

  /// For each input, whether one of these slots, or a number that was pinned for a size, depends on it.
  [[nodiscard]] std::vector<bool> inputs_of_sizes(std::span<const int> slots) const;

  struct Step {
    HostOp op;
    int result, a, b;
  };
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }
  [[nodiscard]] std::span<const int> input_slots() const { return inputs_; }
  /// Of every slot. One that is neither an input nor a step's result holds a literal.
  [[nodiscard]] std::span<const double> traced_values() const { return values_; }

  /// Those that the pixel programs of this trace call.
  std::vector<std::shared_ptr<const struct DeviceFunction>> functions;

 private:
  friend class Scalar;

  /// Device numbers have their slots from here on, so that a run of the host program does not carry them.
  static constexpr int first_device_slot = 1 << 30;

  std::vector<double> values_;  // As traced.
  std::vector<int> inputs_;
  std::vector<Step> steps_;
  std::vector<int> pinned_, pinned_for_sizes_;
  std::map<int, std::vector<int>> layer_slots_;
  std::deque<DeviceNumber> device_numbers_;
  int draws_ = 0;
};

}  // namespace pf::ir
