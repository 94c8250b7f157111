// Follows GeoTIFF 1.1: a scale with one tiepoint, a matrix, or tiepoints alone.
#include "io/geotiff.hpp"

#include <algorithm>
#include <span>

#include "base/fail.hpp"

namespace pf::io::geo {
namespace {

using Numbers = std::vector<double>;

/// A column, a row and a height in the image, and then the same three on the ground.
constexpr std::size_t tiepoint_numbers = 6;

Numbers numbers_in(const GeoTags& all, int tag) {
  const auto found = all.find(tag);
  return found != all.end() ? std::get<Numbers>(found->second) : Numbers();
}

/// Where the centre of pixel 0 lies, in the coordinates that the tags use.
double first_center(const GeoTags& all) {
  constexpr int raster_type_key = 1025, pixel_is_point = 2;
  const Numbers keys = numbers_in(all, keys_tag);
  for (std::size_t at = 4; at + 4 <= keys.size(); at += 4) {
    if (keys[at] == raster_type_key && keys[at + 3] == pixel_is_point) return 0;
  }
  return 0.5;
}

/// From the image to the ground.
std::optional<Matrix> transform_in(const GeoTags& all) {
  const Numbers scale = numbers_in(all, scale_tag), point = numbers_in(all, tiepoints_tag);
  if (scale.size() >= 2 && point.size() >= tiepoint_numbers)
    return scaling(scale[0], -scale[1], point[3] - point[0] * scale[0], point[4] + point[1] * scale[1]);
  const Numbers m = numbers_in(all, transformation_tag);
  if (m.size() != 16) return std::nullopt;
  return Matrix{{{m[0], m[1], m[3]}, {m[4], m[5], m[7]}, {0, 0, 1}}};
}

/// As a scale where it can be, which more programs read.
void set_transform(GeoTags& all, const Matrix& m) {
  const Numbers scale = numbers_in(all, scale_tag), point = numbers_in(all, tiepoints_tag);
  const double height_scale = scale.size() > 2 ? scale[2] : 0;
  const bool has_point = point.size() >= tiepoint_numbers;
  const double base = has_point ? point[5] - point[2] * height_scale : 0;
  for (const int tag : {scale_tag, tiepoints_tag, transformation_tag}) all.erase(tag);
  const auto& [x, y, last] = m;
  if (x[1] == 0 && y[0] == 0 && x[0] > 0 && y[1] < 0) {
    all[scale_tag] = Numbers{x[0], -y[1], height_scale};
    all[tiepoints_tag] = Numbers{0, 0, 0, x[2], y[2], base};
  } else {
    all[transformation_tag] =
        Numbers{x[0], x[1], 0, x[2], y[0], y[1], 0, y[2], 0, 0, height_scale, base, 0, 0, 0, 1};
  }
}

void move_tiepoints(Numbers& points, const Matrix& to_source) {
  const auto& [x, y, last] = to_source;
  const double determinant = x[0] * y[1] - x[1] * y[0];
  for (std::size_t at = 0; at + tiepoint_numbers <= points.size(); at += tiepoint_numbers) {
    const double column = points[at] - x[2], row = points[at + 1] - y[2];
    points[at] = (column * y[1] - row * x[1]) / determinant;
    points[at + 1] = (row * x[0] - column * y[0]) / determinant;
  }
}

}  // namespace

void check(const GeoTags& all) {
  for (const auto& [tag, value] : all) {
    if (std::ranges::count(tags, tag) == 0 && tag != width_tag && tag != height_tag)
      fail(Error::Kind::file, "{} is no tag of GeoTIFF's", tag);
    if (is_text(tag) != std::holds_alternative<std::string>(value))
      fail(Error::Kind::file, "the GeoTIFF tag {} holds {}", tag, is_text(tag) ? "text" : "numbers");
  }
}

void set_size(GeoTags& all, int width, int height) {
  all[width_tag] = Numbers(1, width);
  all[height_tag] = Numbers(1, height);
}

bool has_size(const GeoTags& all, int width, int height) {
  return !all.contains(width_tag) || (numbers_in(all, width_tag) == Numbers(1, width) &&
                                      numbers_in(all, height_tag) == Numbers(1, height));
}

std::optional<GeoTags> after(const Mapping& mapping, GeoTags all) {
  if (!mapping || (*mapping)[2] != identity_matrix[2]) return std::nullopt;
  if (*mapping == identity_matrix) return all;
  const double center = first_center(all);
  const Matrix to_source =
      product(scaling(1, 1, center, center), product(*mapping, scaling(1, 1, -center, -center)));
  if (const std::optional<Matrix> to_ground = transform_in(all)) {
    set_transform(all, product(*to_ground, to_source));
  } else if (all.contains(tiepoints_tag)) {
    move_tiepoints(std::get<Numbers>(all[tiepoints_tag]), to_source);
  }
  return all;
}

}  // namespace pf::io::geo
