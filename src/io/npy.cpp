// NumPy's .npy arrays.
#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/axes.hpp"
#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/binary.hpp"
#include "io/codec.hpp"
#include "io/files.hpp"
#include "io/npy_header.hpp"

namespace pf::io {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Copies the samples of a file, whatever their order and byte order, into a dense C-order array.
void gather(const NpyHeader& header, std::size_t size, std::string_view from, Image& image) {
  auto* const to = static_cast<char*>(image.data());
  if (!header.fortran_order) {
    std::memcpy(to, from.data(), image.bytes());
  } else {
    Extents strides, index(header.shape.size());
    for (std::size_t stride = size; const std::uint64_t extent : header.shape)
      strides.push_back(std::exchange(stride, stride * extent));
    for (std::size_t at = 0, source = 0; at < image.bytes(); at += size) {
      std::copy_n(&from[source], size, to + at);
      for (int axis = count(index) - 1; axis >= 0; --axis) {
        source += strides[axis];
        if (++index[axis] < header.shape[axis]) break;
        source -= strides[axis] * std::exchange(index[axis], 0);
      }
    }
  }
  if (!header.descr.starts_with('>')) return;
  for (std::size_t at = 0; at < image.bytes(); at += size) std::reverse(to + at, to + at + size);
}

/// Each descr without its byte order, indexed by SampleType.
constexpr std::array<std::string_view, type_names.size()> dtypes{"u1", "u2", "f2", "",   "f4", "i4",
                                                                 "i1", "i2", "u4", "i8", "f8", "b1"};

/// What NumPy calls the dtype: "int64" for "i8".
std::string dtype_name(std::string_view code) {
  using Kind = std::pair<char, std::string_view>;
  constexpr auto sized = std::to_array<Kind>({{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}});
  constexpr auto plain = std::to_array<Kind>(
      {{'O', "object"}, {'U', "str"}, {'S', "bytes"}, {'V', "void"}, {'M', "datetime64"}});
  for (const auto& [letter, name] : sized) {
    if (!code.starts_with(letter)) continue;
    std::uint8_t bytes = 0;
    std::from_chars(code.data() + 1, code.data() + code.size(), bytes);
    return fmt::format("{}{}", name, 8 * bytes);
  }
  for (const auto& [letter, name] : plain) {
    if (code.starts_with(letter)) return std::string(name);
  }
  return fmt::format("'{}'", code);
}

SampleType type_of(std::string_view descr) {
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  const auto* dtype = std::ranges::find(dtypes, descr);
  if (dtype == dtypes.end() || descr.empty()) {
    fail(Error::Kind::file, "dtype {} is not read; save the array as another type of integers or of floats",
         dtype_name(descr));
  }
  return static_cast<SampleType>(dtype - dtypes.begin());
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  std::string_view samples = bytes;
  const NpyHeader header = take_npy_header(samples);
  const SampleType type = type_of(header.descr);
  const std::string axes = input_axes(header.shape, decoding.options.layout);
  const Shape shape = shape_of(header.shape, axes, type);
  decoding.check_size(shape.width, std::uint64_t{1} * shape.height * shape.batch);
  validate(shape);
  check_file_holds(bytes.size(), bytes.size() - samples.size() + dense_bytes(shape), shape);

  Image image = decoding.allocate(shape);
  gather(header, sample_bytes(shape.format), samples, image);
  return {.image = image, .axes = axes, .batch_extents = batch_extents(header.shape, axes)};
}

std::size_t length(ByteSource& source) {
  const std::uint64_t size = source.parse([](std::string_view file) {
    std::string_view samples = file;
    const NpyHeader header = take_npy_header(samples);
    double bytes = sample_bytes({.type = type_of(header.descr)});
    for (const std::uint64_t extent : header.shape)
      bytes = std::min(bytes * static_cast<double>(extent), 1e18);
    return file.size() - samples.size() + static_cast<std::uint64_t>(bytes);
  });
  return source.at(0, size).size();
}

Format stored_format(const Shape& shape, const NoteHandler& /*note*/) {
  const Format& format = shape.format;
  if (format.type == SampleType::bf16) {
    fail(Error::Kind::file,
         ".npy has no dtype for bf16 samples; convert with to(f32), which keeps every value");
  }
  return format.layout == Layout::packed || format.is_yuv() ? with_type(format, format.type) : format;
}

/// For so many frames of that shape.
std::string header_of(const Shape& shape, std::string_view source_axes, std::uint64_t frames = 1,
                      const Extents& batch = {}) {
  Extents extents = extents_of(shape, output_axes(shape, frames > 1 ? "n" : source_axes), batch);
  extents.front() *= frames;
  return to_bytes({.descr = fmt::format("{}{}", sample_bytes(shape.format) == 1 ? '|' : '<',
                                        dtypes.at(static_cast<int>(shape.format.type))),
                   .shape = extents});
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  put_bytes(file, header_of(view.shape(), encoding.source_axes, 1, encoding.batch_extents));
  for (int n = 0; n < view.batch; ++n) {
    for (int p = 0; p < view.format.planes(); ++p) {
      const char* plane = static_cast<const char*>(view.data) + n * view.batch_stride + p * view.plane_stride;
      for (int y = 0; y < view.height; ++y) {
        put_bytes(file, {plane + y * view.pitch, std::size_t{1} * view.width * view.format.pixel_bytes()});
      }
    }
  }
}

}  // namespace

void NpyBatchWriter::append(const Image& frame, std::FILE* file) {
  const std::string_view samples(static_cast<const char*>(frame.data()), frame.bytes());
  ++frames_;
  if (is_stream_) return void(held_.emplace_back(samples));
  if (frames_ == 1) put_bytes(file, header_of(frame_, source_axes_));
  put_bytes(file, samples);
}

void NpyBatchWriter::finish(std::FILE* file) const {
  const std::string header = header_of(frame_, source_axes_, frames_);
  // Padding makes all headers of up to four axes equally long.
  ensure(header.size() == header_of(frame_, source_axes_).size(), "a .npy header has outgrown its room");
  if (!is_stream_ && std::fseek(file, 0, SEEK_SET) != 0) fail_to("write");
  put_bytes(file, header);
  for (const std::string& samples : held_) put_bytes(file, samples);
}

Codec npy_codec() {
  return {.name = ".npy",
          .extensions = {".npy"},
          .magics = {npy_magic},
          .decode = decode,
          .length = length,
          .stored_format = stored_format,
          .encode = encode,
          .notes_trailer = true};
}

}  // namespace pf::io
