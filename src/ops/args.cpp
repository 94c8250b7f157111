// Checks arguments. Each test of a number pins its outcome, so a later run with a bad value or size
// misses the plan, traces again and arrives at the same error.
#include "ops/args.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "ops/color_names.hpp"

namespace pf::ops {
namespace {

/// For an error in the length of a list that a run has given as a param.
std::string_view hint_for(const std::vector<Scalar>& list) {
  const bool is_of_run = list.size() > 1 && !std::ranges::all_of(list, &Scalar::is_literal);
  return is_of_run ? "; a param serves all images, and item_params gives each its own" : "";
}

/// A fraction may overshoot this far before it is taken for a code that lacks its "/255".
constexpr double largest_fraction = 2;

bool is_whole(const Scalar& n, double low, double high) {
  return (n > low - 1).holds() && (n < high + 1).holds() && !(floor(n) < n).holds();
}

/// What `n` should have been, or nothing if it is in the domain.
std::optional<std::string> objection(Domain domain, const Scalar& n) {
  if (!(abs(n) > -1).holds())
    return domain == Domain::finite_or_nan ? std::nullopt : std::optional("a number");
  if (domain == Domain::any) return std::nullopt;
  if (!(abs(n) < std::numeric_limits<float>::max()).holds()) return "finite in f32";
  if (domain == Domain::nonzero && !(abs(n) > 0).holds()) return "nonzero";
  if (domain == Domain::positive && !(n > 0).holds()) return "above 0";
  if (domain == Domain::counting && !is_whole(n, 1, max_side)) {
    return fmt::format("a whole number from 1 to {}", with_commas(max_side));
  }
  return std::nullopt;
}

}  // namespace

std::string_view describe(Arg::Kind kind) {
  constexpr std::array<std::string_view, 6> kinds{"a number", "a list",   "true or false",
                                                  "a word",   "an image", "pixel code in braces"};
  return kinds.at(static_cast<int>(kind));
}

std::string standard_word(std::string_view word) {
  const std::string lowered = lowercase(word);
  return lowered == "bilinear" || lowered == "bicubic" ? lowered.substr(2) : lowered;
}

void Parameter::check(const Arg& arg) const {
  using Kind = Arg::Kind;
  if (arg.kind == Kind::word && or_word != OrWord::none) {
    if (or_word == OrWord::color) color_named(arg.word, arg.where);
    if (or_word == OrWord::listed && std::ranges::count(words, arg.word) == 0)
      arg.where.fail("{} takes numbers or {}, not '{}'", name, one_of(words), arg.word);
    return;
  }
  constexpr std::array wanted_by_type{Kind::number, Kind::list, Kind::list,  Kind::flag,
                                      Kind::word,   Kind::word, Kind::image, Kind::code};
  const Kind wanted = wanted_by_type.at(static_cast<int>(type));
  if (arg.kind != wanted && (wanted != Kind::list || arg.kind != Kind::number)) {
    arg.where.fail("{} takes {}, not {}{}", name,
                   type != Type::word || words.empty() ? describe(wanted) : one_of(words), describe(arg.kind),
                   hint_for(arg.numbers));
  }
  if (type == Type::word && !words.empty() && std::ranges::find(words, arg.word) == words.end()) {
    arg.where.fail("unknown {} '{}'{}", name, arg.word, suggestion(arg.word, words));
  }
  if (arg.kind == Kind::list && arg.numbers.empty()) arg.where.fail("{} is an empty list", name);
  for (const Scalar& n : arg.numbers) {
    if (n.is_on_device() && domain != Domain::counting) continue;
    if (const auto should_be = objection(domain, n)) {
      arg.where.fail("{} must be {}, not {}", name, *should_be, std::isnan(n.pin()) ? NAN : n.pin());
    }
  }
}

void Parameter::make_safe(Arg& arg) const {
  using Limits = std::numeric_limits<float>;
  for (Scalar& n : arg.numbers) {
    if (!n.is_on_device() || arg.kind == Arg::Kind::flag) continue;
    if (domain != Domain::finite_or_nan) n = keep(is_number(n), n);
    if (domain != Domain::any)
      n = clamp(n, domain == Domain::positive ? Limits::min() : Limits::lowest(), Limits::max());
    if (domain == Domain::nonzero) n = select(abs(n) > 0, n, Limits::min());
  }
}

Args::Args(const std::vector<Parameter>& parameters, std::vector<std::optional<Arg>> values, Location stage)
    : parameters_(&parameters), values_(std::move(values)), stage_(std::move(stage)) {}

int Args::index_of(std::string_view name) const {
  const auto found = std::ranges::find(*parameters_, name, &Parameter::name);
  ensure(found != parameters_->end(), "an op read an argument that it does not declare");
  return static_cast<int>(found - parameters_->begin());
}

const Arg& Args::get(std::string_view name) const {
  const std::optional<Arg>& arg = find(name);
  if (!arg) internal_error("an op read an optional argument that is absent");
  return *arg;
}

int Args::choice(std::string_view name) const {
  const std::vector<std::string_view>& words = (*parameters_)[index_of(name)].words;
  return static_cast<int>(std::ranges::find(words, word(name)) - words.begin());
}

std::vector<Scalar> Args::broadcast(std::string_view name, int size) const {
  std::vector<Scalar> given = numbers(name);
  if (count(given) != 1 && count(given) != size) {
    where(name).fail("{} has {} numbers, but takes {} here{}", name, given.size(),
                     size == 1 ? "1" : fmt::format("1 or {}", size),
                     size == 1 && given.size() == 3 ? "; to(rgb) spreads a grey image over three channels"
                                                    : hint_for(given));
  }
  given.resize(size, given.front());
  return given;
}

std::vector<Scalar> Args::broadcast(std::string_view name, const Picture& picture, int size) const {
  if (picture.layers() == 1 || numbers(name).size() == 1) return broadcast(name, size);
  return {picture.graph->host().layered(broadcast(name, picture.layers()))};
}

std::vector<Scalar> Args::samples(std::string_view name, const Picture& picture, int size) const {
  for (const Scalar& value : numbers(name)) check_sample(name, value, picture);
  std::vector<Scalar> values = broadcast(name, picture, size);
  const Format& format = picture.format;
  for (Scalar& value : values) {
    if (!value.is_on_device() || holds_floats(format)) continue;
    value = keep(is_number(value), value);
    if (holds_codes(format)) value = clamp(value, -largest_fraction, largest_fraction);
    if (holds_exact_integers(format))
      value = clamp(round(value), integer_range(format).first, integer_range(format).second);
  }
  return values;
}

void Args::check_sample(std::string_view name, const Scalar& value, const Picture& picture) const {
  if (value.is_on_device()) return;
  const Format& format = picture.format;
  if (!holds_floats(format) && !(abs(value) > -1).holds())
    where(name).fail("{} samples cannot be NaN; put to(f32) first", type_name(format));
  if (holds_exact_integers(format)) {
    if (const auto [low, high] = integer_range(format); !is_whole(value, low, high)) {
      where(name).fail("on {} {}, {} must be a whole number from {:.0f} to {:.0f}, not {}", type_name(format),
                       holds_labels(format) ? "labels" : "data", name, low, high, value.pin());
    }
  }
  if (holds_codes(picture.format) && (abs(value) > largest_fraction).holds() &&
      (abs(value) < INFINITY).holds()) {
    where(name).fail("{0} is a fraction of full scale, so {1} is far out of range; write {1}/{2}", name,
                     value.pin(), full_scale(picture.format, 0));
  }
}

}  // namespace pf::ops
