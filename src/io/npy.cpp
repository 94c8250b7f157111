// NumPy's .npy arrays.
#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <utility>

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
template <class Stored, class Sample = Stored>
void gather(const NpyHeader& header, std::string_view from, void* to) {
  const bool swapped = header.descr.starts_with('>');
  auto* out = static_cast<Sample*>(to);

  // With axes of one sample in front, every array has four.
  std::array<std::size_t, 4> size{1, 1, 1, 1};
  std::ranges::copy_backward(header.shape, size.end());
  std::array<std::size_t, 4> stride{};
  std::size_t bytes = sizeof(Stored);
  for (int i = 0; i < 4; ++i) {
    const int axis = header.fortran_order ? i : 3 - i;
    stride[axis] = std::exchange(bytes, bytes * size[axis]);
  }
  if (std::is_same_v<Stored, Sample> && !swapped && !header.fortran_order) {
    std::memcpy(to, from.data(), bytes);
    return;
  }

  for (std::size_t i = 0; i < size[0]; ++i) {
    for (std::size_t j = 0; j < size[1]; ++j) {
      for (std::size_t k = 0; k < size[2]; ++k) {
        const char* line = &from[i * stride[0] + j * stride[1] + k * stride[2]];
        for (std::size_t l = 0; l < size[3]; ++l) {
          std::array<char, sizeof(Stored)> raw{};
          std::memcpy(raw.data(), line + l * stride[3], raw.size());
          if (swapped) std::ranges::reverse(raw);
          *out++ = static_cast<Sample>(std::bit_cast<Stored>(raw));
        }
      }
    }
  }
}

struct Dtype {
  std::string_view code;  ///< A descr without its byte order.
  SampleType type;
  int bytes;
  void (*gather)(const NpyHeader& header, std::string_view from, void* to);
};

/// A type is written as the first that has it.
constexpr auto dtypes = std::to_array<Dtype>({
    {"u1", SampleType::u8, 1, gather<std::uint8_t>},
    {"u2", SampleType::u16, 2, gather<std::uint16_t>},
    {"f2", SampleType::f16, 2, gather<std::uint16_t>},
    {"f4", SampleType::f32, 4, gather<std::uint32_t>},
    {"i4", SampleType::i32, 4, gather<std::uint32_t>},
    {"f8", SampleType::f32, 8, gather<double, float>},
});

/// What NumPy calls the dtype: "int64" for "i8".
std::string dtype_name(std::string_view code) {
  using Kind = std::pair<char, std::string_view>;
  constexpr auto sized = std::to_array<Kind>({{'i', "int"}, {'u', "uint"}, {'f', "float"}, {'c', "complex"}});
  constexpr auto plain = std::to_array<Kind>(
      {{'b', "bool"}, {'O', "object"}, {'U', "str"}, {'S', "bytes"}, {'V', "void"}, {'M', "datetime64"}});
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

const Dtype& dtype_of(std::string_view descr) {
  if (descr.find_first_of("<>|=") == 0) descr.remove_prefix(1);
  const auto* dtype = std::ranges::find(dtypes, descr, &Dtype::code);
  if (dtype == dtypes.end()) {
    fail(Error::Kind::file,
         "dtype {} is not read; save the array as uint8, uint16, float16, float32 or int32",
         dtype_name(descr));
  }
  return *dtype;
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  std::string_view samples = bytes;
  const NpyHeader header = take_npy_header(samples);
  const Dtype& dtype = dtype_of(header.descr);
  const std::string axes = input_axes(header.shape, decoding.options.layout);
  const Shape shape = shape_of(header.shape, axes, dtype.type);
  decoding.check_size(shape.width, std::uint64_t{1} * shape.height * shape.batch);
  validate(shape);
  const std::size_t needed = dense_bytes(shape) / sample_bytes(shape.format) * dtype.bytes;
  check_file_holds(bytes.size(), bytes.size() - samples.size() + needed, shape);

  Image image = decoding.allocate(shape);
  dtype.gather(header, samples, image.data());
  Decoded decoded{.image = image, .axes = axes};
  if (dtype.bytes > sample_bytes(shape.format)) {
    decoding.note("float64 samples are rounded to f32");
    decoded.unread.add("float64 samples");
  }
  return decoded;
}

std::size_t length(ByteSource& source) {
  const std::uint64_t size = source.parse([](std::string_view file) {
    std::string_view samples = file;
    const NpyHeader header = take_npy_header(samples);
    double bytes = dtype_of(header.descr).bytes;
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
std::string header_of(const Shape& shape, std::string_view source_axes, std::uint64_t frames = 1) {
  const Dtype& dtype = *std::ranges::find(dtypes, shape.format.type, &Dtype::type);
  Extents extents = extents_of(shape, output_axes(shape, frames > 1 ? "n" : source_axes));
  extents.front() *= frames;
  return to_bytes({.descr = fmt::format("{}{}", dtype.bytes == 1 ? '|' : '<', dtype.code), .shape = extents});
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  put_bytes(file, header_of(view.shape(), encoding.source_axes));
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
