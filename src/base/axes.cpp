// The rules by which arrays become images, and images arrays.
#include "base/axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"

namespace pf {
namespace {

constexpr std::array<std::string_view, 7> known_axes{"w", "hw", "hwc", "chw", "nhw", "nhwc", "nchw"};

std::string array_text(const Extents& extents) {
  return fmt::format("an array of shape ({})", fmt::join(extents, ", "));
}

int samples_per_pixel(const Format& format) { return count(format.order.letters()); }

}  // namespace

std::string parse_axes(std::string_view layout) {
  std::string axes = lowercase(layout);
  if (std::ranges::count(known_axes, axes) == 0)
    fail(Error::Kind::view, "unknown layout '{}'; use {}", layout,
         one_of({known_axes.begin(), known_axes.end()}));
  return axes;
}

std::string input_axes(const Extents& extents, std::string_view asked) {
  constexpr std::array<std::string_view, 4> by_rank{"w", "hw", "hwc", "nhwc"};
  if (extents.empty() || extents.size() > by_rank.size()) {
    fail(Error::Kind::file, "{} is no image, which has 1 to 4 axes", array_text(extents));
  }
  if (asked.empty()) return std::string(by_rank.at(extents.size() - 1));

  const std::string axes = parse_axes(asked);
  if (axes.size() != extents.size()) {
    fail(Error::Kind::file, "layout {} names {} axes, but this is {}", axes, axes.size(),
         array_text(extents));
  }
  return axes;
}

Shape shape_of(const Extents& extents, std::string_view axes, SampleType type) {
  const auto extent = [&](char axis) {
    const std::size_t index = axes.find(axis);
    return index == std::string_view::npos ? 1 : extents[index];
  };
  if (std::ranges::count(extents, 0) != 0) fail(Error::Kind::file, "{} has no pixels", array_text(extents));
  if (extent('c') > 4) {
    std::vector<std::string_view> others;
    for (const std::string_view other : known_axes) {
      if (other.size() == axes.size() && other != axes) others.push_back(other);
    }
    fail(Error::Kind::file, "as {}, {} has {} channels, and 4 is the most; is its layout {}?", axes,
         array_text(extents), extent('c'), one_of(others));
  }
  if (std::max(extent('w'), extent('h')) > max_side) {
    fail(Error::Kind::file, "{} is over the limit of {} pixels along a side", array_text(extents),
         with_commas(max_side));
  }
  if (extent('n') > INT_MAX) fail(Error::Kind::file, "{} has too many images", array_text(extents));
  return {.width = static_cast<int>(extent('w')),
          .height = static_cast<int>(extent('h')),
          .format = {.type = type,
                     .order = standard_order(static_cast<int>(extent('c'))),
                     .layout = axes.ends_with("chw") ? Layout::planar : Layout::interleaved},
          .batch = static_cast<int>(extent('n'))};
}

std::string output_axes(const Shape& shape, std::string_view source_axes) {
  const bool batched = shape.batch > 1 || source_axes.starts_with('n');
  if (shape.format.layout == Layout::planar) return batched ? "nchw" : "chw";
  if (batched) return "nhwc";
  if (samples_per_pixel(shape.format) > 1) return "hwc";
  return source_axes == "w" && shape.height == 1 ? "w" : "hw";
}

Extents extents_of(const Shape& shape, std::string_view axes) {
  const std::array sizes{shape.batch, shape.height, shape.width, samples_per_pixel(shape.format)};
  Extents extents;
  for (const char axis : axes) extents.push_back(sizes.at(std::string_view("nhwc").find(axis)));
  return extents;
}

}  // namespace pf
