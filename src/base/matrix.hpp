// 3x3 matrices, of colours or from the pixel coordinates of one image to those of another.
#pragma once

#include <array>

namespace pf {

/// By rows. Points are (x, y, 1), and whole coordinates are pixel centres.
using Matrix = std::array<std::array<double, 3>, 3>;

constexpr Matrix scaling(double x, double y, double shift_x = 0, double shift_y = 0) {
  return {{{x, 0, shift_x}, {0, y, shift_y}, {0, 0, 1}}};
}

inline constexpr Matrix identity_matrix = scaling(1, 1);

/// Applies `second` to what `first` gives.
constexpr Matrix product(const Matrix& second, const Matrix& first) {
  Matrix result{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      for (int k = 0; k < 3; ++k) result[row][column] += second[row][k] * first[k][column];
    }
  }
  return result;
}

/// The inverse but for its scale, which a singular matrix has too.
constexpr Matrix adjugate(const Matrix& m) {
  Matrix result{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      const auto at = [&](int down, int across) { return m[(column + down) % 3][(row + across) % 3]; };
      result[row][column] = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    }
  }
  return result;
}

constexpr Matrix inverse(const Matrix& m) {
  Matrix result = adjugate(m);
  const double determinant = product(m, result)[0][0];
  for (auto& row : result) {
    for (double& number : row) number /= determinant;
  }
  return result;
}

}  // namespace pf
