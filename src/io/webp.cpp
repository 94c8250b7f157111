// WebP, through libwebp.
#include <webp/decode.h>
#include <webp/demux.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <cstring>
#include <new>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/owned.hpp"
#include "base/strings.hpp"
#include "io/binary.hpp"
#include "io/codec.hpp"

namespace pf::io {
namespace {

constexpr int default_quality = 90;
/// Efforts, of 6 for lossy files and of 9 for lossless ones. libwebp's defaults gain a few percent, slowly.
constexpr int lossy_effort = 2, lossless_effort = 1, best_effort = 6;

WebPData data_of(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

std::size_t length(ByteSource& source) {
  source.has(8);
  const std::size_t size = std::size_t{8} + number_at(source.bytes(), 4, 4, std::endian::little);
  return source.at(0, size).size();
}

/// libwebp passes over metadata that its flags do not announce, and over chunks that it does not know.
void read_chunks(std::string_view file, Decoded& decoded) {
  constexpr std::size_t header_bytes = 12;
  Metadata& metadata = decoded.metadata;
  std::string_view rest =
      bytes_at(file.substr(0, std::size_t{8} + number_at(file, 4, 4, std::endian::little)), header_bytes);
  while (rest.size() >= 8) {
    const std::size_t size = number_at(rest, 4, 4, std::endian::little);
    const std::string_view name = rest.substr(0, 4), body = rest.substr(8, size);
    // ImageMagick ends the name XMP with a zero, in place of a space.
    std::string* field = name == "ICCP"            ? &metadata.icc
                         : name == "EXIF"          ? &metadata.exif
                         : name.starts_with("XMP") ? &metadata.xmp
                                                   : nullptr;
    if (field != nullptr && field->empty()) {
      *field = body;
    } else if (!name.starts_with("VP8") && name != "ALPH" && name != "ANIM" && name != "ANMF" &&
               !is_zeros(body)) {
      decoded.unread.add(is_text(name) ? fmt::format("the WebP chunk {}", name) : "a damaged WebP chunk");
    }
    rest = bytes_at(rest, 8 + size + size % 2);
  }
}

bool is_lossless(const WebPData& frame) {
  constexpr int lossless_format = 2;
  WebPBitstreamFeatures features{};
  return WebPGetFeatures(frame.bytes, frame.size, &features) == VP8_STATUS_OK &&
         features.format == lossless_format;
}

void decode_frame(const WebPData& frame, const View& box) {
  WebPDecoderConfig config{};
  ensure(WebPInitDecoderConfig(&config) != 0, "libwebp is not the version of its headers");
  config.output.colorspace = has_alpha(box.format) ? MODE_RGBA : MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {
      .rgba = static_cast<std::uint8_t*>(box.data),
      .stride = static_cast<int>(box.pitch),
      .size = static_cast<std::size_t>(box.pitch * (box.height - 1) +
                                       std::ptrdiff_t{box.width} * box.format.pixel_bytes())};
  switch (WebPDecode(frame.bytes, frame.size, &config)) {
    case VP8_STATUS_OK: return;
    case VP8_STATUS_OUT_OF_MEMORY: throw std::bad_alloc();
    case VP8_STATUS_NOT_ENOUGH_DATA: fail(Error::Kind::file, "bad WebP: its pixel data is cut short");
    default: fail(Error::Kind::file, "bad WebP: its pixel data is damaged");
  }
}

void decode_animation(const WebPData& data, Decoded& decoded) {
  const Owned<WebPAnimDecoder, WebPAnimDecoderDelete> decoder(WebPAnimDecoderNew(&data, nullptr));
  const Shape shape = decoded.image.shape();
  const std::size_t bytes = decoded.image.bytes() / shape.batch;
  for (int frame = 0, start = 0, end = 0; frame < shape.batch; ++frame, start = end) {
    std::uint8_t* canvas = nullptr;
    if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &canvas, &end) == 0)
      fail(Error::Kind::file, "bad WebP: its frame {} is damaged", frame);
    std::memcpy(static_cast<std::byte*>(decoded.image.data()) + frame * bytes, canvas, bytes);
    decoded.milliseconds.push_back(end - start);
  }
}

Decoded decode(std::string_view bytes, const Decoding& decoding) {
  if (bytes.size() - 8 < number_at(bytes, 4, 4, std::endian::little))
    fail(Error::Kind::file, "the WebP file is cut short");

  const WebPData data = data_of(bytes);
  const Owned<WebPDemuxer, WebPDemuxDelete> owner(WebPDemux(&data));
  const WebPDemuxer* demuxer = owner.get();
  WebPIterator frame{};
  if (demuxer == nullptr || WebPDemuxGetFrame(demuxer, 1, &frame) == 0)
    fail(Error::Kind::file, "bad WebP: its chunks are damaged");

  // The first frame of an animation lies on a transparent canvas, which it need not cover.
  const int width = static_cast<int>(WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH));
  const int height = static_cast<int>(WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT));
  const bool covers = frame.width == width && frame.height == height;
  const bool alpha =
      !covers || frame.has_alpha != 0 || (WebPDemuxGetI(demuxer, WEBP_FF_FORMAT_FLAGS) & ALPHA_FLAG) != 0;
  Decoded decoded{.pages = WebPDemuxGetI(demuxer, WEBP_FF_FRAME_COUNT),
                  .lossless = is_lossless(frame.fragment) ? "lossless" : ""};
  Image& image = decoded.image;
  if (decoding.options.all_frames && decoded.pages > 1) {
    image = decoding.allocate({width, height, Format::rgba, static_cast<int>(decoded.pages)});
    decode_animation(data, decoded);
  } else {
    image = decoding.allocate({width, height, alpha ? Format::rgba : Format::rgb24});
    if (!covers) std::memset(image.data(), 0, image.bytes());
    decode_frame(frame.fragment,
                 image.view().crop(frame.x_offset, frame.y_offset, frame.width, frame.height));
  }
  read_chunks(bytes, decoded);
  return decoded;
}

Format stored_format(const Shape& shape, const NoteHandler& note) {
  if (shape.width > WEBP_MAX_DIMENSION || shape.height > WEBP_MAX_DIMENSION) {
    fail(Error::Kind::file, "a side of a WebP has at most {} pixels, and this is {}x{}; write .png",
         with_commas(WEBP_MAX_DIMENSION), shape.width, shape.height);
  }
  const Format format = in_eight_bits(picture_format(shape, "WebP", note), "WebP", note);
  return has_alpha(format) ? Format::rgba : Format::rgb24;
}

WebPConfig config_for(const Encoding& encoding) {
  WebPConfig config{};
  ensure(WebPConfigInit(&config) != 0, "libwebp is not the version of its headers");
  if (encoding.compression.empty() || encoding.compression == "lossy") {
    config.quality = static_cast<float>(encoding.quality != 0 ? encoding.quality : default_quality);
    config.method = lossy_effort;
    return config;
  }
  if (encoding.quality != 0) fail(Error::Kind::file, "a lossless WebP has no quality to set");
  WebPConfigLosslessPreset(&config, encoding.compression == "best" ? best_effort : lossless_effort);
  config.exact = 1;  // Keeps the colour of transparent pixels.
  return config;
}

void encode_pixels(const ConstView& view, const WebPConfig& config, WebPMemoryWriter& writer) {
  WebPPicture picture{};
  ensure(WebPPictureInit(&picture) != 0, "libwebp is not the version of its headers");
  const Owned<WebPPicture, WebPPictureFree> owner(&picture);
  picture.use_argb = config.lossless;
  picture.width = view.width;
  picture.height = view.height;
  picture.writer = WebPMemoryWrite;
  picture.custom_ptr = &writer;

  // libwebp reckons with a pitch in an int, and some versions only with one that is positive.
  const bool dense = view.pitch == std::ptrdiff_t{view.width} * view.format.pixel_bytes();
  const Image copy = dense ? Image() : Image::copy_of(view);
  const ConstView rows = dense ? view : copy.view();
  const auto import = has_alpha(view.format) ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (import(&picture, static_cast<const std::uint8_t*>(rows.data), static_cast<int>(rows.pitch)) == 0)
    throw std::bad_alloc();
  if (WebPEncode(&config, &picture) != 0) return;
  switch (picture.error_code) {
    case VP8_ENC_ERROR_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY:
    case VP8_ENC_ERROR_BAD_WRITE: throw std::bad_alloc();
    case VP8_ENC_ERROR_PARTITION0_OVERFLOW:
    case VP8_ENC_ERROR_PARTITION_OVERFLOW:
      fail(Error::Kind::file,
           "a lossy WebP cannot hold this much detail; lower the quality, or use lossless");
    default: fail(Error::Kind::file, "cannot encode WebP: libwebp's error {}", int{picture.error_code});
  }
}

void encode(const ConstView& view, const Encoding& encoding, std::FILE* file) {
  WebPMemoryWriter writer{};
  const Owned<WebPMemoryWriter, WebPMemoryWriterClear> written(&writer);
  encode_pixels(view, config_for(encoding), writer);

  const WebPData pixels{writer.mem, writer.size};
  const Owned<WebPMux, WebPMuxDelete> mux(WebPMuxCreate(&pixels, 0));
  if (!mux) throw std::bad_alloc();
  const auto check = [](WebPMuxError error) {
    if (error == WEBP_MUX_MEMORY_ERROR) throw std::bad_alloc();
    if (error != WEBP_MUX_OK)
      fail(Error::Kind::file, "cannot encode WebP: libwebpmux's error {}", int{error});
  };
  const auto set_chunk = [&](const char* name, const std::string& body) {
    const WebPData data = data_of(body);
    if (!body.empty()) check(WebPMuxSetChunk(mux.get(), name, &data, 0));
  };
  set_chunk("ICCP", encoding.metadata.icc);
  set_chunk("EXIF", encoding.metadata.exif);
  set_chunk("XMP ", encoding.metadata.xmp);
  WebPData whole{};
  const Owned<WebPData, WebPDataClear> assembled(&whole);
  check(WebPMuxAssemble(mux.get(), &whole));
  put_bytes(file, {reinterpret_cast<const char*>(whole.bytes), whole.size});
}

}  // namespace

Codec webp_codec() {
  return {.name = "WebP",
          .extensions = {".webp"},
          .magics = {"RIFF????WEBP"},
          .decode = decode,
          .length = length,
          .stored_format = stored_format,
          .encode = encode,
          .compressions = {"lossy", "lossless", "best"},
          .has_quality = true,
          .holds_icc = true,
          .max_exif_bytes = INT32_MAX,
          .max_xmp_bytes = INT32_MAX};
}

}  // namespace pf::io
