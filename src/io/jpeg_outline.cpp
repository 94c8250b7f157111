// libjpeg reads the header, so that it means on a GPU just what it means on the CPU.
#include "io/jpeg_outline.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/arithmetic.hpp"
#include "base/fork_guard.hpp"
#include "base/formats.hpp"
#include "io/exif.hpp"
#include "io/jpeg_segments.hpp"
#include "io/jpeg_session.hpp"

namespace pf::io::jpeg {
namespace {

using Codes = JpegScan::Codes;

/// Nothing for those that libjpeg refuses as it starts to decode.
std::optional<Codes> codes_of(const JHUFF_TBL* table, bool is_dc) {
  if (table == nullptr) return std::nullopt;
  Codes codes;
  int symbols = 0, taken = 0;  // The latter counts the 16-bit numbers that start with a code.
  for (int bits = 1; bits <= 16; ++bits) {
    symbols += codes.counts.at(bits - 1) = table->bits[bits];
    taken += table->bits[bits] << (16 - bits);
  }
  if (symbols > count(codes.symbols) || taken >= 1 << 16) return std::nullopt;  // No code is all ones.
  if (is_dc && std::any_of(table->huffval, table->huffval + symbols, [](int bits) { return bits > 15; }))
    return std::nullopt;
  std::copy_n(table->huffval, symbols, codes.symbols.begin());
  return codes;
}

/// Frames of video leave out those of the standard, which libjpeg has for its encoder.
std::optional<Codes> standard_codes(int number, bool is_dc) {
  const ForkGuard fork_guard;
  static const auto all = [] {
    Session<jpeg_compress_struct> session("cannot set up libjpeg");
    jpeg_compress_struct& jpeg = session.jpeg;
    session.trap.run([&] {
      jpeg_create_compress(&jpeg);
      jpeg.in_color_space = JCS_RGB;
      jpeg.input_components = 3;
      jpeg_set_defaults(&jpeg);
    });
    return std::array{codes_of(jpeg.ac_huff_tbl_ptrs[0], false), codes_of(jpeg.dc_huff_tbl_ptrs[0], true),
                      codes_of(jpeg.ac_huff_tbl_ptrs[1], false), codes_of(jpeg.dc_huff_tbl_ptrs[1], true)};
  }();
  return number < 2 ? all.at(2 * number + (is_dc ? 1 : 0)) : std::nullopt;
}

std::optional<Codes> codes_numbered(const jpeg_decompress_struct& jpeg, int number, bool is_dc) {
  if (number >= NUM_HUFF_TBLS) return std::nullopt;
  const JHUFF_TBL* const table = (is_dc ? jpeg.dc_huff_tbl_ptrs : jpeg.ac_huff_tbl_ptrs)[number];
  return table != nullptr ? codes_of(table, is_dc) : standard_codes(number, is_dc);
}

/// Says whether it has its tables, and its place in the scan.
bool add_component(const jpeg_decompress_struct& jpeg, int index, JpegScan& scan) {
  const jpeg_component_info& info = jpeg.comp_info[index];
  const JQUANT_TBL* const table =
      info.quant_tbl_no < NUM_QUANT_TBLS ? jpeg.quant_tbl_ptrs[info.quant_tbl_no] : nullptr;
  const std::optional<Codes> dc = codes_numbered(jpeg, info.dc_tbl_no, true);
  const std::optional<Codes> ac = codes_numbered(jpeg, info.ac_tbl_no, false);
  if (jpeg.cur_comp_info[index] != &info || table == nullptr || !dc || !ac) return false;

  JpegScan::Component& component = scan.components.at(index);
  if (jpeg.num_components > 1) {  // Otherwise a unit is one block, whatever the header says.
    component.across = info.h_samp_factor;
    component.down = info.v_samp_factor;
  }
  std::copy_n(table->quantval, DCTSIZE2, component.quantizers.begin());
  const JpegScan::Coder coder{*dc, *ac};
  component.coder = static_cast<int>(std::ranges::find(scan.coders, coder) - scan.coders.begin());
  if (component.coder == count(scan.coders)) scan.coders.push_back(coder);
  return true;
}

/// Nothing unless both chromas are alike, and a format has their size.
std::optional<Format> format_of(const jpeg_decompress_struct& jpeg,
                                std::span<const JpegScan::Component> all) {
  if (jpeg.jpeg_color_space == JCS_GRAYSCALE) return Format::gray8;
  const auto& [luma, blue, red] = std::tie(all[0], all[1], all[2]);
  if (blue.across != red.across || blue.down != red.down ||
      luma.across * luma.down + 2 * blue.across * blue.down > D_MAX_BLOCKS_IN_MCU)
    return std::nullopt;
  Format format{.order = "yuv", .layout = pf::Layout::planar, .chroma = ChromaFilter::jpeg};
  for (int i = 0; i < count(chroma_steps); ++i) {
    if (luma.across != blue.across * chroma_steps.at(i).x || luma.down != blue.down * chroma_steps.at(i).y)
      continue;
    format.subsampling = static_cast<Subsampling>(i);
    if (jpeg.jpeg_color_space == JCS_YCbCr) return format;
    if (format.subsampling == Subsampling::s444) return Format::rgb24;
  }
  return std::nullopt;
}

/// Of a header that has just been read.
std::optional<JpegScan> scan_of(const jpeg_decompress_struct& jpeg, const Shape& shape) {
  if (jpeg.progressive_mode != 0 || jpeg.arith_code != 0 || jpeg.comps_in_scan != jpeg.num_components ||
      jpeg.num_components != shape.format.channels() || jpeg.src->bytes_in_buffer > JpegScan::max_bytes)
    return std::nullopt;
  JpegScan scan{
      .shape = shape,
      .restart_interval = static_cast<int>(jpeg.restart_interval),
      .bytes = {reinterpret_cast<const char*>(jpeg.src->next_input_byte), jpeg.src->bytes_in_buffer}};
  for (int c = 0; c < jpeg.num_components; ++c) {
    if (!add_component(jpeg, c, scan)) return std::nullopt;
  }
  const std::optional<Format> format = format_of(jpeg, scan.components);
  if (!format) return std::nullopt;
  scan.shape.format = *format;
  return scan;
}

int orientation_in(std::string_view bytes) {
  ByteSource source(bytes);
  Segments segments(source);
  while (const std::optional<Segment> segment = segments.next()) {
    if (segment->marker == marker::start_of_scan) break;
    std::string_view data = exif_in(*segment);
    if (data.starts_with(exif::prefix)) data.remove_prefix(exif::prefix.size());
    if (!data.empty()) return exif::orientation(data);
  }
  return 1;
}

}  // namespace

std::optional<Outline> read_outline(std::string_view bytes, const Decoding& decoding) try {
  if (!bytes.starts_with(magic)) return std::nullopt;
  Reading reading(bytes, decoding);
  return Outline{reading.shape, orientation_in(bytes), scan_of(reading.jpeg, reading.shape)};
} catch (const Error& error) {
  if (error.kind() != Error::Kind::file) throw;
  return std::nullopt;
}

}  // namespace pf::io::jpeg
