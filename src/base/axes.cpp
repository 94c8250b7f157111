// The rules by which arrays become images, and images arrays.
#include "base/axes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <climits>
#include <numeric>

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

double product_of(const Extents& extents) {
  return std::accumulate(extents.begin(), extents.end(), 1.0,
                         [](double a, auto b) { return a * static_cast<double>(b); });
}

}  // namespace

std::string axes_named(std::string_view layout, const Extents& extents, Error::Kind kind,
                       std::string_view name) {
  const std::string letters = lowercase(layout);
  const std::size_t batch_letters = std::min(letters.find_first_not_of("nbtdz"), letters.size());
  const std::string image = letters.substr(batch_letters);
  const bool has_batch = batch_letters > 0 || (image.size() == 3 && extents.size() > 3);
  std::string axes = (has_batch ? "n" : "") + image;
  if (std::ranges::count(known_axes, axes) == 0)
    fail(Error::Kind::view, "unknown layout '{}'; use {}", layout,
         one_of({known_axes.begin(), known_axes.end()}));
  if (has_batch && batch_letters < 2 ? extents.size() < axes.size() : extents.size() != letters.size()) {
    fail(kind, "{} names {} axes, but this is {}", fmt::format(fmt::runtime(name), layout), letters.size(),
         array_text(extents));
  }
  return axes;
}

void ask_for_layout(const Extents& extents, Error::Kind kind, std::string_view name) {
  const auto last = extents.rbegin();
  const auto way = [&](std::string_view axes, std::uint64_t count, std::string_view things, int width) {
    return fmt::format("{} for {} {} of {}x{}", fmt::format(fmt::runtime(name), axes), count, things,
                       last[width], last[width + 1]);
  };
  const bool is_batch = extents.size() > 3;
  std::vector ways{way(is_batch ? "nhwc" : "hwc", last[0], "channels", 1),
                   way(is_batch ? "nchw" : "chw", last[2], "channels", 0)};
  if (last[2] < last[0]) std::swap(ways[0], ways[1]);
  fail(
      kind, "the channels of {} cannot be told; give {}, {}, or {}", array_text(extents), ways[0], ways[1],
      way("nhw", static_cast<std::uint64_t>(std::min(product_of({extents.begin(), extents.end() - 2}), 1e18)),
          "grey images", 0));
}

std::string input_axes(const Extents& extents, std::string_view asked) {
  constexpr std::array<std::string_view, 4> by_rank{"w", "hw", "hwc", "nhwc"};
  if (extents.empty())
    fail(Error::Kind::file, "{} is no image, which has at least one axis", array_text(extents));
  if (!asked.empty()) return axes_named(asked, extents, Error::Kind::file, "layout {}");
  if (extents.size() > 2 && extents.back() > 4) ask_for_layout(extents, Error::Kind::file, "layout {}");
  return std::string(by_rank.at(std::min(extents.size(), by_rank.size()) - 1));
}

Extents batch_extents(const Extents& extents, std::string_view axes) {
  return axes.starts_with('n') ? Extents(extents.begin(), extents.end() - count(axes) + 1) : Extents();
}

Shape shape_of(const Extents& extents, std::string_view axes, SampleType type) {
  const auto extent = [&](char axis) {
    const std::size_t index = axes.find(axis);
    return index == std::string_view::npos ? 1 : extents[extents.size() - axes.size() + index];
  };
  if (std::ranges::count(extents, 0) != 0) fail(Error::Kind::file, "{} has no pixels", array_text(extents));
  if (extent('c') > max_channels) {
    fail(Error::Kind::file, "as {}, {} has {} channels, and {} is the most", axes, array_text(extents),
         with_commas(extent('c')), with_commas(max_channels));
  }
  if (std::max(extent('w'), extent('h')) > max_side) {
    fail(Error::Kind::file, "{} is over the limit of {} pixels along a side", array_text(extents),
         with_commas(max_side));
  }
  const double images = product_of(batch_extents(extents, axes));
  if (images > INT_MAX) fail(Error::Kind::file, "{} has too many images", array_text(extents));
  return {.width = static_cast<int>(extent('w')),
          .height = static_cast<int>(extent('h')),
          .format = standard_format(static_cast<int>(extent('c')), type,
                                    axes.ends_with("chw") ? Layout::planar : Layout::interleaved),
          .batch = static_cast<int>(images)};
}

std::string output_axes(const Shape& shape, std::string_view source_axes) {
  const bool batched = shape.batch > 1 || source_axes.starts_with('n');
  if (shape.format.layout == Layout::planar) return batched ? "nchw" : "chw";
  if (batched) return "nhwc";
  if (samples_per_pixel(shape.format) > 1) return "hwc";
  return source_axes == "w" && shape.height == 1 ? "w" : "hw";
}

Extents extents_of(const Shape& shape, std::string_view axes, const Extents& batch) {
  const std::array sizes{shape.batch, shape.height, shape.width, samples_per_pixel(shape.format)};
  Extents extents;
  for (const char axis : axes) extents.push_back(sizes.at(std::string_view("nhwc").find(axis)));
  if (axes.starts_with('n') && !batch.empty() && product_of(batch) == shape.batch)
    extents.insert(extents.erase(extents.begin()), batch.begin(), batch.end());
  return extents;
}

}  // namespace pf
