// Checks and traces parsed code.
#include "glsl/glsl.hpp"

#include <algorithm>
#include <array>
#include <exception>

#include "base/arithmetic.hpp"
#include "base/budget.hpp"
#include "glsl/tracer.hpp"
#include "pixfuse/error.hpp"
#include "pixfuse/format.hpp"

namespace pf::glsl {
namespace {

/// Past these, what is wrong with the code is left for the run to find.
constexpr std::int64_t max_guessing_steps = 500'000;
constexpr int max_guessed_images = 6;

/// Of equally good guesses, the first is the one whose error is shown.
constexpr std::array likely_channels{3, 4, 1, 2};

bool suits_many_channels(const Unit& unit, std::vector<Type> types) try {
  for (int i = 0; i < count(types); ++i) {
    if (unit.externals[i].is_image)
      types[i] = {.base = Base::f32, .length = unit.externals[i].is_indexed ? max_channels : 0};
  }
  Tracer(unit, types).check();
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace

void check(const Unit& unit, std::vector<Type> types) {
  std::vector<int> images;
  for (int i = 0; i < count(types); ++i) {
    if (unit.externals[i].is_image) images.push_back(i);
  }
  std::exception_ptr farthest;
  std::int64_t most_steps = -1;
  std::int64_t all_steps = 0;
  for (int guess = 0; guess < 1 << (2 * std::min(count(images), max_guessed_images)); ++guess) {
    if (all_steps > max_guessing_steps) return;
    for (int digits = guess; const int image : images) {
      types[image] = {Base::f32, likely_channels.at(digits % 4)};
      digits /= 4;
    }
    Tracer tracer(unit, types);
    std::exception_ptr error;
    try {
      tracer.check();
    } catch (const Error&) {
      error = std::current_exception();
    }
    Budget::spend(Resource::code_steps, tracer.steps());
    if (!error) return;
    if (tracer.steps() > most_steps) farthest = error;
    most_steps = std::max(most_steps, tracer.steps());
    all_steps += tracer.steps() + unit.variables;
  }
  // An index may be for an image of more channels than these.
  if (std::ranges::any_of(images, [&](int image) { return unit.externals[image].is_indexed; }) &&
      suits_many_channels(unit, types))
    return;
  if (count(images) <= max_guessed_images) std::rethrow_exception(farthest);
}

ir::Pixel trace(const Unit& unit, const std::vector<Type>& types, Environment& environment) {
  Tracer tracer(unit, types);
  tracer.check();
  Budget::spend(Resource::code_steps, tracer.steps());
  ir::Pixel pixel = tracer.trace(environment);
  Budget::spend(Resource::code_steps, tracer.steps());
  return pixel;
}

}  // namespace pf::glsl
