// Sorts each chunk: it is metadata, or carried as it is, or about the old encoding, or else not read.
#include "io/png_chunks.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <new>
#include <optional>

#include "base/formats.hpp"
#include "base/owned.hpp"
#include "base/strings.hpp"
#include "io/binary.hpp"
#include "io/exif.hpp"
#include "io/photoshop.hpp"
#include "io/xmp.hpp"

namespace pf::io {
namespace {

using namespace std::string_literals;

constexpr std::size_t chunk_overhead = 12;  ///< The size, the name and the checksum.
constexpr std::string_view xmp_keyword = "XML:com.adobe.xmp";
/// ImageMagick, GIMP and ExifTool keep other kinds of metadata in texts with such keywords, as hex digits.
constexpr std::string_view raw_keyword = "Raw profile type ";

const Bytef* octets(std::string_view bytes) { return reinterpret_cast<const Bytef*>(bytes.data()); }

std::string deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string packed(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, octets(bytes), bytes.size()) != Z_OK)
    throw std::bad_alloc();
  packed.resize(size);
  return packed;
}

/// Takes what it unpacks from `allowance`. Nothing if the bytes are damaged, or that runs out.
std::optional<std::string> inflated(std::string_view packed, std::size_t& allowance) {
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const Owned<z_stream, inflateEnd> end(&stream);
  stream.next_in = const_cast<Bytef*>(octets(packed));
  stream.avail_in = packed.size();
  std::string bytes;
  int status = Z_OK;
  while (status == Z_OK && stream.total_out < allowance) {
    bytes.resize(std::min(2 * stream.total_out + packed.size() + 1, allowance));
    stream.next_out = reinterpret_cast<Bytef*>(bytes.data()) + stream.total_out;
    stream.avail_out = bytes.size() - stream.total_out;
    status = inflate(&stream, Z_NO_FLUSH);
  }
  allowance -= stream.total_out;
  bytes.resize(stream.total_out);
  return status == Z_STREAM_END ? std::optional(std::move(bytes)) : std::nullopt;
}

/// Up to the next zero byte, which is passed too.
std::string_view take_string(std::string_view& bytes) {
  const std::string_view taken = bytes.substr(0, bytes.find('\0'));
  bytes = bytes_at(bytes, taken.size() + 1);
  return taken;
}

/// A raw profile is a line end, its type, its size on a line of its own, and lines of hex digits.
std::optional<std::string> from_raw_profile(std::string_view text) {
  const std::size_t digits_at = text.find('\n', text.find_first_not_of(" \n", text.find('\n', 1)));
  std::string bytes(bytes_at(text, digits_at));
  std::erase_if(bytes, [](char c) { return c <= ' '; });
  for (std::size_t i = 0; 2 * i + 1 < bytes.size(); ++i) {
    const char* pair = &bytes[2 * i];
    std::uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) return std::nullopt;
    bytes[i] = static_cast<char>(byte);
  }
  bytes.resize(bytes.size() / 2);
  return bytes;
}

PngChunk raw_profile(std::string_view type, std::string_view bytes) {
  constexpr std::size_t bytes_per_line = 36;
  std::string text = fmt::format("\n{}\n{:8}", type, bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i)
    text += fmt::format("{}{:02x}", i % bytes_per_line == 0 ? "\n" : "", static_cast<std::uint8_t>(bytes[i]));
  return {"zTXt", std::string(raw_keyword).append(type) + "\0\0"s + deflated(text + "\n")};
}

class ChunkReader {
 public:
  explicit ChunkReader(Decoded& decoded) : decoded_(decoded), metadata_(decoded.metadata) {}

  void read(std::string_view name, std::string_view body) {
    if (is_among(name, {"tEXt", "zTXt", "iTXt"})) return read_text(name, body);
    if (is_among(name, {"acTL", "fcTL", "fdAT"})) return read_animation(name, body);
    if (name == "bKGD") return read_background(body);
    if (name == "IHDR") {
      header_ = body;
    } else if (name == "PLTE") {
      palette_ = body;
    } else if (name == "IDAT") {
      has_begun_ = true;
    } else if (name == "eXIf") {
      metadata_.exif = body;
    } else if (name == "iCCP") {
      if (metadata_.icc.empty()) decoded_.unread.add("a damaged colour profile");
    } else if (name == "pHYs") {
      if (body.size() == 9 && body[8] == 0)
        check_square(big_at(body, 0, 4), big_at(body, 4, 4), decoded_.unread);
    } else if (std::ranges::count(color_chunk_names, name) != 0) {
      metadata_.color_chunks.emplace(name, body);
    } else if (is_among(name, {"tIME", "oFFs", "caNv", "vpAg"})) {  // The last two are ImageMagick's canvas.
      carry(name, body);
    } else if (name == "orNT") {  // ImageMagick's copy of the orientation.
      is_turned_ = body > "\1";
    } else if (!is_among(name, {"IEND", "tRNS", "sBIT", "hIST", "sPLT", "iDOT"})) {
      decoded_.unread.add(fmt::format("the PNG chunk {}", name));
    }
  }

  void finish() {
    if (metadata_.exif.empty()) {
      if (is_turned_) decoded_.unread.add("the PNG chunk orNT");
      return;
    }
    // ImageMagick repeats each field of the EXIF data as a text, sizes and thumbnail included.
    std::erase_if(decoded_.extras.png_chunks,
                  [](const PngChunk& chunk) { return chunk.body.starts_with("exif:"); });
  }

 private:
  void carry(std::string_view name, std::string_view body) {
    decoded_.extras.png_chunks.push_back({std::string(name), std::string(body)});
  }

  /// The still picture of an animation may or may not be its first frame.
  void read_animation(std::string_view name, std::string_view body) {
    if (has_begun_) {
      if (decoded_.pages <= 1) decoded_.unread.add(fmt::format("the PNG chunk {}", name));
    } else if (name == "acTL" && body.size() >= 4) {
      frames_ = big_at(body, 0, 4);
    } else if (name == "fcTL") {
      is_frame_ = true;
    }
    decoded_.pages = std::max<std::uint64_t>(frames_ + (is_frame_ ? 0 : 1), 1);
    decoded_.is_animated = decoded_.pages > 1;
  }

  /// Its form goes with the file's depth and kind of colour, so it is kept as 16-bit RGB.
  void read_background(std::string_view body) {
    const bool is_index = body.size() == 1;
    const std::string_view color =
        is_index ? bytes_at(palette_, std::size_t{3} * big_at(body, 0, 1), 3) : body;
    if (color.size() != (is_index ? 3 : 6) && color.size() != 2) return;
    const std::size_t bytes = is_index ? 1 : 2;
    const std::uint32_t top = is_index ? 255 : (1U << big_at(header_, 8, 1)) - 1;
    std::string rgb;
    for (std::size_t c = 0; c < 3; ++c) {
      const std::uint32_t code =
          std::min(big_at(color, c * bytes % (color.size() / bytes * bytes), bytes), top);
      rgb += bytes_of(rescaled(code, top, UINT16_MAX), 2, std::endian::big);
    }
    carry("bKGD", rgb);
  }

  void read_text(std::string_view name, std::string_view body) {
    std::string_view rest = body;
    const std::string_view keyword = take_string(rest);
    const std::string type = keyword == xmp_keyword ? "xmp"
                             : keyword.starts_with(raw_keyword)
                                 ? lowercase(keyword.substr(raw_keyword.size()))
                                 : "";
    if (!is_among(type, {"xmp", "exif", "app1", "iptc", "8bim", "icc", "icm"})) return carry(name, body);

    const bool is_packed = name == "zTXt" || (name == "iTXt" && rest.starts_with('\1'));
    if (name == "zTXt") rest = bytes_at(rest, 1);
    if (name == "iTXt") {
      rest = bytes_at(rest, 2);
      take_string(rest);  // The language.
      take_string(rest);  // The keyword in that language.
    }
    std::optional<std::string> bytes = is_packed ? inflated(rest, allowance_) : std::string(rest);
    if (bytes && keyword != xmp_keyword) bytes = from_raw_profile(*bytes);
    bytes ? read_profile(type, *bytes) : decoded_.unread.add(fmt::format("the damaged text '{}'", keyword));
  }

  /// Writers often store the same data in two ways, of which one is enough.
  void read_profile(std::string_view type, std::string_view bytes) {
    if (bytes.starts_with(photoshop::signature)) return photoshop::read_resources(bytes, decoded_);
    const bool has_prefix = bytes.starts_with(xmp::prefix);
    std::string& field = type == "xmp" || has_prefix        ? metadata_.xmp
                         : is_among(type, {"exif", "app1"}) ? metadata_.exif
                         : is_among(type, {"icc", "icm"})   ? metadata_.icc
                                                            : metadata_.iptc;
    if (field.empty()) field = bytes.substr(has_prefix ? xmp::prefix.size() : 0);
  }

  Decoded& decoded_;
  Metadata& metadata_;
  std::string_view header_, palette_;
  std::size_t allowance_ = max_png_text_bytes;
  std::uint64_t frames_ = 0;
  bool has_begun_ = false, is_frame_ = false, is_turned_ = false;
};

/// From 16-bit RGB.
std::string background_for(std::string_view rgb, const Format& format, std::string_view palette) {
  const std::array codes{big_at(rgb, 0, 2), big_at(rgb, 2, 2), big_at(rgb, 4, 2)};
  for (std::size_t at = 0; at < palette.size(); at += 4) {
    // It has come from this palette, so it is found.
    if (palette.substr(at, 3) == std::string{rgb[0], rgb[2], rgb[4]} || at + 4 == palette.size())
      return bytes_of(at / 4, 1, std::endian::big);
  }
  const auto sample = [&](std::uint32_t code) {
    return bytes_of(rescaled(code, UINT16_MAX, full_scale(format, 0)), 2, std::endian::big);
  };
  if (format.channels() >= 3) return sample(codes[0]) + sample(codes[1]) + sample(codes[2]);
  return sample((299 * codes[0] + 587 * codes[1] + 114 * codes[2] + 500) / 1000);
}

}  // namespace

std::size_t png_length(ByteSource& source) {
  for (std::size_t at = png_signature.size();;) {
    const std::string_view head = source.at(at, 8);
    const bool is_last = head.ends_with("IEND");
    const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    // Damage is left for libpng to name.
    if (head.size() < 8 || !std::ranges::all_of(head.substr(4), is_letter)) return source.bytes().size();
    at += big_at(head, 0, 4) + chunk_overhead;
    if (!source.has(at)) return source.bytes().size();
    if (is_last) return at;
  }
}

void read_png_chunks(std::string_view file, Decoded& decoded) {
  ChunkReader reader(decoded);
  std::string_view name;
  for (std::size_t at = png_signature.size(); name != "IEND";) {
    const std::size_t size = big_at(file, at, 4);
    name = bytes_at(file, at + 4, 4);
    reader.read(name, bytes_at(file, at + 8, size));
    at += size + chunk_overhead;
  }
  reader.finish();
}

std::vector<PngChunk> png_chunks_for(const Encoding& encoding, const Format& format) {
  const Metadata& metadata = encoding.metadata;
  std::vector<PngChunk> chunks;
  for (const auto& [name, body] : metadata.color_chunks) {
    if (name != "sRGB" || metadata.icc.empty()) chunks.push_back({name, body});  // A file may not have both.
  }
  // png_set_iCCP refuses profiles that other kinds of file carry well.
  if (!metadata.icc.empty()) chunks.push_back({"iCCP", "ICC profile\0\0"s + deflated(metadata.icc)});
  if (!metadata.exif.empty()) chunks.push_back({"eXIf", metadata.exif});
  if (!metadata.xmp.empty())
    chunks.push_back({"iTXt", std::string(xmp_keyword) + "\0\0\0\0\0"s + metadata.xmp});
  if (!metadata.iptc.empty())
    chunks.push_back(raw_profile("iptc", photoshop::resources_of({.metadata = {.iptc = metadata.iptc}})));
  if (!encoding.extras.photoshop.empty()) chunks.push_back(raw_profile("8bim", encoding.extras.photoshop));
  for (const auto& [name, body] : encoding.extras.png_chunks)
    chunks.push_back({name, name == "bKGD" ? background_for(body, format, metadata.palette) : body});
  return chunks;
}

}  // namespace pf::io
