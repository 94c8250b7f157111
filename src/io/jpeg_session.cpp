// Decides which of libjpeg's warnings are errors, and which headers are refused.
#include "io/jpeg_session.hpp"

#include <jerror.h>

#include <algorithm>
#include <array>
#include <span>

#include "io/jpeg_segments.hpp"

namespace pf::io::jpeg {
namespace {

constexpr std::size_t max_padding_bytes = 64;

[[noreturn]] void on_error(j_common_ptr jpeg) {
  std::array<char, JMSG_LENGTH_MAX> cause{};
  jpeg->err->format_message(jpeg, cause.data());
  Client& client = *static_cast<Client*>(jpeg->client_data);
  if (jpeg->err->msg_code == JERR_OUT_OF_MEMORY)
    client.trap.spring("out of host memory", Error::Kind::memory);
  client.trap.spring(client.has_met_end ? "the file is cut short" : cause.data());
}

/// Whether the stray bytes that libjpeg has just passed are a few zeros before the last marker, as cameras
/// leave.
bool is_padding(const jpeg_decompress_struct& jpeg) {
  const unsigned stray = jpeg.err->msg_parm.i[0];
  const JOCTET* marker = jpeg.src->next_input_byte;
  return jpeg.err->msg_parm.i[1] == JPEG_EOI && stray <= max_padding_bytes &&
         std::all_of(marker - stray, marker, [](JOCTET byte) { return byte == 0; });
}

/// libjpeg only warns of damage, and makes up the missing pixels. Quirks of headers cost none. Whether stray
/// bytes or a missing end marker do is left to `check_scans`.
void on_message(j_common_ptr jpeg, int level) {
  if (level >= 0) return;  // A trace.
  Client& client = *static_cast<Client*>(jpeg->client_data);
  switch (jpeg->err->msg_code) {
    case JWRN_JFIF_MAJOR:
    case JWRN_ADOBE_XFORM:
    case JWRN_NOT_SEQUENTIAL: break;
    case JWRN_JPEG_EOF: client.has_met_end = true; break;
    case JWRN_EXTRANEOUS_DATA: {
      const jpeg_decompress_struct& reading = *reinterpret_cast<j_decompress_ptr>(jpeg);
      client.has_strays |= reading.input_scan_number > 0 && (client.has_met_end || !is_padding(reading));
      break;
    }
    default: on_error(jpeg);
  }
}

void refuse_rare_forms(const Header& header) {
  const auto refuse = [](std::string_view form) {
    fail(Error::Kind::file, "{} is not read; convert it to PNG or TIFF", form);
  };
  if (header.process == 0) return;
  if (header.process == 0xF7) refuse("JPEG-LS");
  if (header.process % 4 == 3) refuse("lossless JPEG");
  if (header.process % 8 > 4) refuse("hierarchical JPEG");
  if (header.precision != 8) refuse(fmt::format("{}-bit JPEG", header.precision));
}

}  // namespace

Client::Client(std::string_view context) : trap(context) {
  jpeg_std_error(&errors);
  errors.error_exit = on_error;
  errors.emit_message = on_message;
}

Reading::Reading(std::string_view bytes, const Decoding& decoding) : Session("bad JPEG") {
  ByteSource source(bytes);
  refuse_rare_forms(read_header(source));
  trap.run([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_read_header(&jpeg, TRUE);
    has_several_scans = jpeg_has_multiple_scans(&jpeg) != 0;
  });
  if (has_met_end) throw CutShort();
  if (jpeg.out_color_space == JCS_UNKNOWN) {
    fail(Error::Kind::file, "a JPEG of {} components is not grey, colour or CMYK", jpeg.num_components);
  }
  shape = {static_cast<int>(jpeg.image_width), static_cast<int>(jpeg.image_height),
           jpeg.out_color_space == JCS_GRAYSCALE ? Format::gray8 : Format::rgb24};
  decoding.check_size(shape.width, shape.height);
  // Huffman coding spends at least a bit on each block. Arithmetic coding has no floor, so it is given one
  // that only a vast, blank picture is under.
  check_file_holds(bytes.size(), blocks() / (jpeg.arith_code != 0 ? 4096 : 8), shape);
}

std::uint64_t Reading::blocks() const {
  std::uint64_t all = 0;
  for (const jpeg_component_info& component : std::span(jpeg.comp_info, jpeg.num_components))
    all += std::uint64_t{component.width_in_blocks} * component.height_in_blocks;
  return all;
}

}  // namespace pf::io::jpeg
