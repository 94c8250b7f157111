// Checks the shapes of planes against each other.
#include "yuv.hpp"

#include <utility>

#include "api/internal.hpp"
#include "strides.hpp"

namespace pf::python {
namespace {

/// An array as rows of samples. `pairs` says that its last axis is the two samples of a pair.
struct Rows {
  Axis images, rows;
  std::ptrdiff_t samples;
  bool is_viewable;

  Rows(const Array& array, bool is_batch, bool pairs) {
    const std::string axes = std::string(is_batch ? "nhw" : "hw") + (pairs ? "c" : "");
    if (array.ndim() != axes.size() || (pairs && array.shape(array.ndim() - 1) != 2))
      fail(Error::Kind::view, "{} is no YUV plane of the shape {}", describe(array),
           pairs ? "(H, W, 2)" : "(H, W)");
    const auto bytes = static_cast<std::ptrdiff_t>(array.itemsize());
    const Axis across = axis_of(array, axes, 'w');
    const Axis pair = axis_of(array, axes, 'c');
    images = axis_of(array, axes, 'n');
    rows = axis_of(array, axes, 'h');
    samples = std::ptrdiff_t{across.size} * pair.size;
    is_viewable = pair.steps(bytes) && across.steps(bytes * pair.size) && rows.clears(samples * bytes) &&
                  !images.repeats();
  }
};

/// The rows of the one array for each two of the image.
int rows_for_two(const Format& format) {
  return format.planes() == 1 ? 2 : 2 + 4 / chroma_step_x(format) / chroma_step_y(format);
}

bool fits_one_array(const Shape& shape) {
  return shape.width % chroma_step_x(shape.format) == 0 && shape.height % chroma_step_y(shape.format) == 0;
}

/// Says whether its strides suit a view.
bool add_chroma(View& view, int index, const Array& array, bool is_batch) {
  const bool has_pairs = view.format.layout == Layout::semiplanar && array.ndim() == (is_batch ? 4 : 3);
  const Rows plane(array, is_batch, has_pairs);
  const int rows = (view.height + chroma_step_y(view.format) - 1) / chroma_step_y(view.format);
  const std::ptrdiff_t across = (view.width + chroma_step_x(view.format) - 1) / chroma_step_x(view.format);
  const std::ptrdiff_t samples = view.format.layout == Layout::semiplanar ? 2 * across : across;
  if (plane.samples != samples || plane.rows.size != rows || plane.images.size != view.batch ||
      device_of(array) != view.device) {
    fail(Error::Kind::view, "plane {} of {} has {} rows of {} samples, on the luma's device; this is {}",
         index, pf::describe(view.shape()), rows, samples, describe(array));
  }
  (index == 1 ? view.plane1 : view.plane2) = {const_cast<void*>(array.data()), plane.rows.stride,
                                              plane.images.stride};
  return plane.is_viewable;
}

}  // namespace

std::optional<Picture> yuv_picture(std::vector<Array> arrays, const Format& format) {
  const bool is_apart = arrays.size() > 1;
  if (is_apart && std::ssize(arrays) != format.planes())
    fail(Error::Kind::view, "{} has {} planes, not {}", format.name(), format.planes(), arrays.size());
  for (const Array& array : arrays) {
    if (sample_type_of(array.dtype()) != format.type)
      fail(Error::Kind::view, "{} takes arrays of {}", format.name(), name_of(format.type));
  }
  const bool has_pairs = format.planes() == 1;
  const bool is_batch = arrays[0].ndim() > (has_pairs ? 3 : 2);
  const Rows first(arrays[0], is_batch, has_pairs);
  const auto height =
      is_apart ? first.rows.size : static_cast<int>(std::int64_t{2} * first.rows.size / rows_for_two(format));
  View view{const_cast<void*>(arrays[0].data()),
            static_cast<int>(first.samples / (has_pairs ? 2 : 1)),
            height,
            first.rows.stride,
            format,
            device_of(arrays[0]),
            first.images.size,
            first.images.stride};

  bool is_viewable = first.is_viewable;
  for (int index = 1; index < std::ssize(arrays); ++index)
    is_viewable &= add_chroma(view, index, arrays[index], is_batch);
  if (!is_apart) {
    if (!fits_one_array(view.shape()) ||
        std::int64_t{height} * rows_for_two(format) != std::int64_t{2} * first.rows.size) {
      fail(Error::Kind::view,
           "{} is no {} frame of even size with its planes one under another; for any other, give Frame the "
           "planes",
           describe(arrays[0]), format.name());
    }
    // Narrower planes share rows of the array.
    const bool shares_rows = format.layout == Layout::planar && chroma_step_x(format) > 1;
    is_viewable &= shares_rows ? first.rows.steps(first.samples * format.pixel_bytes())
                               : has_pairs || first.rows.stride >= 0;
  }
  if (!is_viewable) return std::nullopt;
  return Picture{std::move(arrays), view, format, is_batch ? "nhw" : "hw"};
}

std::vector<std::size_t> yuv_extents(const Shape& shape, bool is_batch) {
  if (!fits_one_array(shape)) {
    fail(Error::Kind::view,
         "the result is {}, whose planes fit no one array; end the pipeline with to(rgb), or give out= a "
         "Frame of planes",
         pf::describe(shape));
  }
  std::vector<std::size_t> extents(is_batch ? 1 : 0, shape.batch);
  extents.push_back(std::size_t{1} * shape.height * rows_for_two(shape.format) / 2);
  extents.push_back(shape.width);
  if (shape.format.planes() == 1) extents.push_back(2);
  return extents;
}

}  // namespace pf::python
