// Names an array's axes, and finds the view that has its strides.
#include "pictures.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>
#include <utility>

#include "api/internal.hpp"
#include "strides.hpp"
#include "yuv.hpp"

namespace pf::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct Type {
  Code code;
  std::uint8_t bits;
  const char* name;
};

/// In the order of SampleType.
constexpr std::array<Type, type_names.size()> types{{{Code::UInt, 8, "uint8"},
                                                     {Code::UInt, 16, "uint16"},
                                                     {Code::Float, 16, "float16"},
                                                     {Code::Bfloat, 16, "bfloat16"},
                                                     {Code::Float, 32, "float32"},
                                                     {Code::Int, 32, "int32"},
                                                     {Code::Int, 8, "int8"},
                                                     {Code::Int, 16, "int16"},
                                                     {Code::UInt, 32, "uint32"},
                                                     {Code::Int, 64, "int64"},
                                                     {Code::Float, 64, "float64"},
                                                     {Code::Bool, 8, "bool"}}};

[[noreturn]] void refuse_type(std::string_view name) {
  fail(Error::Kind::view, "images hold {}, and this array holds {}; convert it first",
       fmt::join(types | std::views::transform(&Type::name), ", "), name);
}

/// In the order of Alpha. No word says that nothing is known.
constexpr std::array alpha_words{"straight", "premultiplied", "none", ""};

Alpha alpha_named(const std::string& word) {
  const auto* const found = std::ranges::find(alpha_words, word);
  if (found == alpha_words.end())
    fail(Error::Kind::view, "unknown alpha '{}'; use straight, premultiplied or none", word);
  return static_cast<Alpha>(found - alpha_words.begin());
}

/// Channels come last, unless only the first axis can be them. Three rows could as well be three channels.
std::string axes_of(const Array& array, const std::string& asked) {
  const std::size_t rank = array.ndim();
  constexpr std::string_view keyword = "layout='{}'";
  if (!asked.empty()) return axes_named(asked, extents_of(array), Error::Kind::view, keyword);
  if (rank < 1) fail(Error::Kind::view, "{} is no image, which has at least one axis", describe(array));
  if (rank < 3) return rank == 1 ? "w" : "hw";
  const std::string batch = rank > 3 ? "n" : "";
  const std::size_t first = array.shape(rank - 3);
  const std::size_t last = array.shape(rank - 1);
  if (first == 3 && last <= 4)
    fail(Error::Kind::view,
         "{0} could have its channels first or last; give layout='{1}chw' or layout='{1}hwc'",
         describe(array), batch);
  if (std::min(first, last) > 4) ask_for_layout(extents_of(array), Error::Kind::view, keyword);
  return batch + (last <= 4 ? "hwc" : "chw");
}

/// Gives up to four channels their order and their alpha.
void name_channels(Format& format, int channels, const Array& array, const Description& description) {
  format.order = api::order_named(description.order, channels,
                                  description.format.empty() ? std::nullopt : std::optional(format.order));
  if (samples_per_pixel(format) != channels)
    fail(Error::Kind::view, "the order '{}' does not suit the {} channels of {}", format.order.letters(),
         channels, describe(array));
  if (!description.alpha.empty()) {
    format.alpha = alpha_named(description.alpha);
  } else if (has_channel_a(format) && description.format.empty() &&
             description.order.find_first_of("aA") == std::string::npos) {
    format.alpha = usual_alpha(format.type);
  }
}

Format format_of(const Array& array, std::string_view axes, const Description& description) {
  const int channels = axis_of(array, axes, 'c').size;
  if (channels < 1 || channels > max_channels) {
    fail(Error::Kind::view, "with layout='{}', {} has {} channels, not 1 to {}", axes, describe(array),
         channels, max_channels);
  }
  Format format{.type = sample_type_of(array.dtype())};
  if (!description.format.empty()) {
    const Format named = Format::parse(description.format);
    if (named.type != format.type || named.layout == Layout::packed)
      fail(Error::Kind::view, "format='{}' does not describe an array of {}", description.format,
           name_of(format.type));
    format = named;
  }
  if (channels > 4) {
    const bool has_colors =
        !description.order.empty() || (!description.alpha.empty() && description.alpha != "none");
    if (has_colors || (!description.format.empty() && format.channel_count != channels))
      fail(Error::Kind::view, "the {} channels of {} have no order and no alpha", channels, describe(array));
    format.channel_count = channels;
  } else {
    name_channels(format, channels, array, description);
  }
  format.labels = format.labels || (description.labels && !holds_labels(format));
  if (description.bits != 0) format.bits = description.bits;
  format.layout = axes.ends_with("chw") ? Layout::planar : Layout::interleaved;
  return format;
}

/// Samples lie side by side in a pixel, either way round, or else in planes.
std::optional<Picture> picture_in(Array array, const Format& packed, const std::string& axes) {
  const auto [n, h, w, c] = std::array{axis_of(array, axes, 'n'), axis_of(array, axes, 'h'),
                                       axis_of(array, axes, 'w'), axis_of(array, axes, 'c')};
  View view{
      const_cast<void*>(array.data()), w.size, h.size, h.stride, packed, device_of(array), n.size, n.stride};
  validate(view.shape());
  const auto sample = static_cast<std::ptrdiff_t>(array.itemsize());
  if (w.steps(sample * c.size) && (c.steps(sample) || (c.steps(-sample) && packed.channel_count == 0))) {
    view.format.layout = Layout::interleaved;
    if (c.stride < 0) {
      const std::string_view letters = packed.order.letters();
      view.format.order = Order(std::string(letters.rbegin(), letters.rend()));
      view.data = static_cast<std::byte*>(view.data) + c.stride * (c.size - 1);
    }
  } else if (w.steps(sample) && !c.repeats()) {
    view.format.layout = Layout::planar;
    view.plane_stride = c.stride;
  } else {
    return std::nullopt;
  }
  if (n.repeats() || !h.clears(std::ptrdiff_t{w.size} * view.format.pixel_bytes())) return std::nullopt;
  Picture picture{{}, view, packed, axes, batch_extents(extents_of(array), axes)};
  picture.arrays.push_back(std::move(array));
  return picture;
}

}  // namespace

std::optional<Picture> picture_of(std::vector<Array> arrays, const Description& description) {
  if (arrays.empty()) fail(Error::Kind::view, "a Frame needs an array");
  if (!description.format.empty()) {
    if (const Format format = Format::parse(description.format); format.is_yuv()) {
      if (!(description.layout + description.order + description.alpha).empty() || description.bits != 0 ||
          description.labels)
        fail(Error::Kind::view, "format='{}' says all about a frame; leave out layout, order, alpha and bits",
             description.format);
      return yuv_picture(std::move(arrays), format);
    }
  }
  if (arrays.size() > 1)
    fail(Error::Kind::view, "several arrays are the planes of YUV; give its format, such as format='nv12'");
  const std::string axes = axes_of(arrays[0], description.layout);
  const Format format = format_of(arrays[0], axes, description);
  return picture_in(std::move(arrays[0]), format, axes);
}

Result Result::of(std::string name, const Shape& shape, const std::string& source_axes, Extents batch_extents,
                  bool was_grey) {
  const bool is_batch = shape.batch > 1 || source_axes.starts_with('n');
  if (shape.format.is_yuv()) return {std::move(name), shape, is_batch ? "nhw" : "hw"};
  const bool keeps_axes = was_grey && samples_per_pixel(shape.format) == 1 &&
                          shape.format.layout != Layout::planar && source_axes == (is_batch ? "nhw" : "hwc");
  return {std::move(name), shape, keeps_axes ? source_axes : output_axes(shape, source_axes),
          std::move(batch_extents)};
}

std::vector<std::size_t> Result::extents() const {
  if (shape.format.is_yuv()) return yuv_extents(shape, axes.starts_with('n'));
  const Extents all = pf::extents_of(shape, axes, batch_extents);
  return {all.begin(), all.end()};
}

Picture Result::at(std::uintptr_t address, int gpu) const {
  return {{}, dense_view(shape, device_numbered(gpu), std::bit_cast<void*>(address)), shape.format, axes};
}

std::optional<Picture> Result::in(Array array) const {
  const std::vector<std::size_t> wanted = extents();
  if (!std::ranges::equal(wanted, std::span(array.shape_ptr(), array.ndim()),
                          [](auto a, auto b) { return std::cmp_equal(a, b); }))
    fail(Error::Kind::view, "out is {}, but the result has the shape ({})", describe(array),
         fmt::join(wanted, ", "));
  Format format = shape.format;
  if (format.is_yuv()) return yuv_picture({std::move(array)}, format);
  if (const SampleType type = sample_type_of(array.dtype()); type != format.type) {
    format.type = type;
    format.bits = 0;
  }
  return picture_in(std::move(array), format, axes);
}

SampleType sample_type_of(nb::dlpack::dtype dtype) {
  for (int type = 0; type < std::ssize(types); ++type) {
    if (dtype == dtype_of(static_cast<SampleType>(type))) return static_cast<SampleType>(type);
  }
  const auto code = static_cast<Code>(dtype.code);
  const char* const kind = code == Code::Int       ? "int"
                           : code == Code::UInt    ? "uint"
                           : code == Code::Complex ? "complex"
                                                   : "float";
  refuse_type(fmt::format("{}{}", kind, dtype.bits));
}

SampleType sample_type_named(std::string_view name) {
  const auto* const found = std::ranges::find(types, name, &Type::name);
  if (found == types.end()) refuse_type(name);
  return static_cast<SampleType>(found - types.begin());
}

nb::dlpack::dtype dtype_of(SampleType type) {
  const Type& found = types.at(static_cast<int>(type));
  return {static_cast<std::uint8_t>(found.code), found.bits, 1};
}

const char* alpha_of(const Format& format) {
  return has_channel_a(format) ? alpha_words.at(static_cast<int>(format.alpha)) : "";
}

const char* name_of(SampleType type) { return types.at(static_cast<int>(type)).name; }

}  // namespace pf::python
