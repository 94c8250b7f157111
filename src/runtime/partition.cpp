// Bounds inference says what each slice reads, halo and all.
#include "runtime/partition.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/views.hpp"
#include "runtime/launches.hpp"
#include "runtime/regions.hpp"

namespace pf::api {
namespace {

using plan::Box;

/// Edges lie on multiples of these, where they can. They split no chroma, and keep a slice as aligned as its
/// image.
constexpr int row_grain = 2;
constexpr int column_grain = 64;

/// Edge number `index` of so many pieces.
int edge(int begin, int end, int index, int pieces, int grain) {
  if (index == 0 || index == pieces) return index == 0 ? begin : end;
  const auto exact = static_cast<int>(begin + std::int64_t{end - begin} * index / pieces);
  return std::max(begin, exact - exact % grain);
}

Box band_of(Box box, int index, int pieces, bool of_columns, int grain) {
  const auto narrow = [&](int& begin, int& end) {
    std::tie(begin, end) =
        std::pair(edge(begin, end, index, pieces, grain), edge(begin, end, index + 1, pieces, grain));
  };
  of_columns ? narrow(box.left, box.right) : narrow(box.top, box.bottom);
  return box;
}

/// The shares of boxes that tile the main output tile the other.
Box share_of(const Box& box, const View& main, const View& other) {
  if (other.width == main.width && other.height == main.height) return box;
  const auto x = [&](int at) { return edge(0, other.width, at, main.width, chroma_step_x(other.format)); };
  const auto y = [&](int at) { return edge(0, other.height, at, main.height, chroma_step_y(other.format)); };
  return {x(box.left), y(box.top), x(box.right), y(box.bottom)};
}

Run images_of(const Run& whole, int first, int images) {
  Run run{.inputs = {.main = {},
                     .further = whole.inputs.further,
                     .batch = images,
                     .image_by_image = whole.inputs.image_by_image},
          .outputs = whole.outputs,
          .bounds = {}};
  const auto take = [&](const auto& all, auto& some) {
    const auto begin = all.begin() + (all.size() > 1 ? first : 0);
    some.assign(begin, all.size() > 1 ? begin + images : all.end());
  };
  take(whole.inputs.main, run.inputs.main);
  take(whole.bounds, run.bounds);
  const auto narrow = [&](auto& views) {
    for (auto& view : views) view = view.batch > 1 ? pf::images_of(view, first, images) : view;
  };
  narrow(run.inputs.main);
  narrow(run.inputs.further);
  narrow(run.outputs);
  return run;
}

bool has_filter(const BoundPlan& bound) {
  return std::ranges::any_of(bound.compiled->plan.kernels,
                             [](const plan::Kernel& k) { return k.filter.has_value(); });
}

Slice make_slice(const Run& whole, int first_image, int images, const Box& box) {
  Slice slice{first_image, box, images_of(whole, first_image, images)};
  auto& [inputs, outputs, bounds] = slice.run;
  std::vector<Box> shares;
  for (const View& output : outputs) shares.push_back(share_of(box, outputs.front(), output));
  for (BoundPlan& bound : bounds) bound.footprint = footprint_of(bound, shares, outputs, true);
  slice.temporary_bytes = temporary_bytes(slice.run);
  const bool filters = std::ranges::any_of(bounds, has_filter);
  for (int i = 0; i < inputs.size(); ++i) {
    if (on_gpu(inputs[i].device)) continue;
    if (const Box read = slice.box_read(i); !read.empty())
      slice.uploads.push_back({i, read, {inputs[i].shape(), read, filters}});
  }
  for (int i = 0; i < count(outputs); ++i) {
    if (on_gpu(outputs[i].device)) continue;
    if (const Box written = box_written(bounds, i, outputs[i]); !written.empty())
      slice.downloads.push_back({i, shares[i], {outputs[i].shape(), written, false}});
  }
  for (const auto* trips : {&slice.uploads, &slice.downloads}) {
    for (const Slice::Trip& trip : *trips) slice.stand_in_bytes += trip.stand_in.bytes();
  }
  return slice;
}

using Halves = std::array<Slice, 2>;

std::size_t larger_of(const Halves& halves) { return std::max(halves[0].gpu_bytes(), halves[1].gpu_bytes()); }

/// Rows copy best, so columns are cut only where that saves clearly more, as under a transpose.
std::optional<Halves> halve(const Run& run, const Slice& slice) {
  const int first = slice.first_image;
  if (const int images = slice.run.inputs.batch; images > 1) {
    return Halves{make_slice(run, first, images / 2, slice.box),
                  make_slice(run, first + images / 2, images - images / 2, slice.box)};
  }
  std::optional<Halves> best;
  for (const bool of_columns : {false, true}) {
    const Format& format = run.outputs.front().format;
    int grain = of_columns ? chroma_step_x(format) : chroma_step_y(format);
    if (of_columns && slice.box.width() >= 2 * column_grain) grain = column_grain;
    const Box low = band_of(slice.box, 0, 2, of_columns, grain);
    if (low.empty()) continue;
    Halves halves{make_slice(run, first, 1, low),
                  make_slice(run, first, 1, band_of(slice.box, 1, 2, of_columns, grain))};
    if (!best || larger_of(halves) < larger_of(*best) / 8 * 7) best = std::move(halves);
  }
  return best;
}

void add_fitted(const Run& run, Slice slice, std::size_t wanted, std::size_t most,
                std::vector<Slice>& fitted) {
  const std::size_t bytes = slice.gpu_bytes();
  std::optional<Halves> halves = bytes > wanted ? halve(run, slice) : std::nullopt;
  if (halves && (bytes > most || larger_of(*halves) < bytes / 4 * 3)) {
    for (Slice& half : *halves) add_fitted(run, std::move(half), wanted, most, fitted);
    return;
  }
  if (bytes > most) {
    fail(
        Error::Kind::memory,
        "even a slice of {}x{} pixels needs {} bytes of GPU memory for all that it reads, and only {} may be "
        "used; allow more, or run on the CPU",
        slice.box.width(), slice.box.height(), with_commas(bytes), with_commas(most));
  }
  fitted.push_back(std::move(slice));
}

}  // namespace

int Slice::number_in(const Run& whole, int input) const {
  const int mains = count(run.inputs.main);
  if (input >= mains) return input - mains + count(whole.inputs.main);
  return whole.inputs.main.size() > 1 ? first_image + input : 0;
}

Box Slice::box_read(int input) const {
  return api::box_read(run.readers_of(input), run.inputs.plan_index(input), run.inputs[input]);
}

Partition::Partition(const Run& run, const Box& box, int slices)
    : run_(&run),
      box_(box),
      groups_(std::min(slices, run.inputs.batch)),
      bands_(ceil_div(slices, run.inputs.batch)) {}

std::optional<Slice> Partition::operator[](int index) const {
  const bool of_columns =
      box_.height() / row_grain < bands_ && box_.width() / column_grain > box_.height() / row_grain;
  const Box part = band_of(box_, index % bands_, bands_, of_columns, of_columns ? column_grain : row_grain);
  if (part.empty()) return std::nullopt;
  const auto first_of = [&](int group) { return edge(0, run_->inputs.batch, group, groups_, 1); };
  const int group = index / bands_;
  return make_slice(*run_, first_of(group), first_of(group + 1) - first_of(group), part);
}

std::vector<Slice> cut(const Run& run, const Box& box, int slices) {
  const Partition cut(run, box, slices);
  std::vector<Slice> all;
  all.reserve(cut.size());
  for (int i = 0; i < cut.size(); ++i) {
    if (std::optional<Slice> slice = cut[i]) all.push_back(std::move(*slice));
  }
  return all;
}

std::vector<Slice> fit(const Run& run, std::vector<Slice> slices, std::size_t wanted, std::size_t most) {
  if (std::ranges::all_of(slices, [&](const Slice& slice) { return slice.gpu_bytes() <= wanted; }))
    return slices;
  std::vector<Slice> fitted;
  for (Slice& slice : slices) add_fitted(run, std::move(slice), wanted, most, fitted);
  return fitted;
}

}  // namespace pf::api
