// Works out where an image's points go, on the host and with the image's own draws.
#include <algorithm>

#include "api/internal.hpp"
#include "base/fail.hpp"
#include "base/float_mode.hpp"
#include "base/host_shortage.hpp"
#include "base/views.hpp"
#include "device/host_prologue.hpp"
#include "runtime/runner.hpp"

namespace pf {
namespace {

constexpr int numbers_in_step = 11;

/// From the matrix that takes a result's pixel centres back.
Matrix forward_matrix(const Matrix& back) {
  Matrix forward = product(scaling(1, 1, 0.5, 0.5), product(adjugate(back), scaling(1, 1, -0.5, -0.5)));
  const double scale = forward[2][2] != 0 ? forward[2][2] : 1;
  for (auto& row : forward) {
    for (double& number : row) number = number / scale + 0.0;  // Which makes 0 of -0.
  }
  return forward;
}

}  // namespace

std::vector<std::vector<api::GeometryStep>> api::geometry_of(const Pipeline& pipeline, const Shape& input,
                                                             const RunOptions& options) {
  const DefaultFloatMode float_mode;
  const ConstView view = dense_view(input);
  const auto [compiled, values] = trace(runner_of(pipeline).plans(), view, options, true).plan;
  std::vector<std::vector<GeometryStep>> outputs;
  for (const runtime::Result& result : compiled->results) {
    const auto is_draw = [](const auto& step) { return std::holds_alternative<ir::Draw>(step); };
    if (!options.seed && std::ranges::any_of(result.steps.steps, is_draw))
      fail(Error::Kind::pipeline, "the geometry is random; give the seed of the run that it is to match");
    device::PrologueInput given{.seed = options.seed.value_or(0), .first_index = options.first_index};
    for (const plan::Uniform& number : result.steps.given) given.given.push_back(values[number.slot]);
    const std::vector<double> numbers = steps_of(result.steps, given, 0);

    std::vector<GeometryStep>& steps = outputs.emplace_back();
    for (int first = 0; first < count(result.steps.results); first += numbers_in_step) {
      const auto at = [&](int i) { return numbers[result.steps.results[first + i].step]; };
      Matrix back;
      for (int i = 0; i < 9; ++i) back[i / 3][i % 3] = at(i);
      steps.push_back({forward_matrix(back), static_cast<int>(at(9)), static_cast<int>(at(10))});
    }
  }
  return outputs;
}

Matrix Pipeline::matrix(const Shape& input, const RunOptions& options) const {
  return reporting_shortage([&] {
    const std::vector<std::vector<api::GeometryStep>> outputs = api::geometry_of(*this, input, options);
    Matrix all = identity_matrix;
    for (const api::GeometryStep& step : outputs.back()) all = product(step.forward, all);
    return all;
  });
}

}  // namespace pf
