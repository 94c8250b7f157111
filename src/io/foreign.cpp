// The marks of common kinds of file that are not read.
#include "io/foreign.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/strings.hpp"
#include "io/binary.hpp"

namespace pf::io {
namespace {

using namespace std::string_view_literals;

struct Mark {
  std::size_t offset;
  std::string_view magic;
  std::string_view kind;
};

constexpr auto damaged_marks = std::to_array<Mark>({
    {1, "PNG", "PNG"},
    {12, "IHDR", "PNG"},
    {6, "JFIF\0"sv, "JPEG"},
    {6, "Exif\0"sv, "JPEG"},
});

/// Of these, and then of the others, the first that fits counts.
constexpr auto picture_marks = std::to_array<Mark>({
    {0, "\xFF\x0A", "a JPEG XL file"},
    {4, "JXL \r\n", "a JPEG XL file"},
    {4, "jP  \r\n", "a JPEG 2000 file"},
    {0, "\xFF\x4F\xFF\x51", "a JPEG 2000 file"},
    {0, "II\xBC", "a JPEG XR file"},
    {0, "v/1\x01", "an OpenEXR file"},
    {0, "#?RADIANCE", "a Radiance HDR file"},
    {0, "#?RGBE", "a Radiance HDR file"},
    {0, "SIMPLE  =", "a FITS file"},
    {0, "8BPS", "a Photoshop file"},
    {0, "gimp xcf", "a GIMP file"},
    {0, "qoif", "a QOI file"},
    {0, "DDS |", "a DDS texture"},
    {0, "\xABKTX ", "a KTX texture"},
    {0, "\0\0\1\0"sv, "an icon file"},
    {0, "<svg", "an SVG file"},
    {4, "ftypcrx", camera_raw},
    {6, "HEAPCCDR", camera_raw},
    {0, "FUJIFILMCCD-RAW", camera_raw},
    {0, "FOVb", camera_raw},
    {0, "\0MRM"sv, camera_raw},
    {0, "IIRO", camera_raw},
    {0, "IIU\0"sv, camera_raw},
});

constexpr auto video_marks = std::to_array<Mark>({
    {4, "ftyp", "an MP4 or QuickTime file"},
    {0, "\x1A\x45\xDF\xA3", "a Matroska or WebM video"},
    {8, "AVI ", "an AVI video"},
});

constexpr auto other_marks = std::to_array<Mark>({
    {4, "ftypM4A", "a sound file"},
    {0, "<?xml", "an XML or SVG file"},
    {0, "%PDF", "a PDF file"},
    {0, "YUV4MPEG2", "a Y4M video"},
    {8, "WAVE", "a sound file"},
    {0, "PK\3\4", "a zip or .npz archive"},
    {0, "\x1f\x8b", "a gzip archive"},
    {4, "Bud1", "a folder's settings from macOS"},
    {0, "\0\5\x16\7"sv, "a file's attributes from macOS"},
});

struct Extensions {
  std::string_view list;  ///< With a space after each.
  std::string_view kind;
};

/// Some of these have no mark, or that of a TIFF. A .raw, a .hdr or a .img is too often something else.
constexpr auto picture_extensions = std::to_array<Extensions>({
    {".jxl ", "a JPEG XL file"},
    {".jp2 .j2k .jpx ", "a JPEG 2000 file"},
    {".exr ", "an OpenEXR file"},
    {".psd .psb ", "a Photoshop file"},
    {".tga ", "a TGA file"},
    {".pcx ", "a PCX file"},
    {".sgi ", "an SGI file"},
    {".ras ", "a Sun raster file"},
    {".dpx .cin ", "a DPX or Cineon file"},
    {".dcm ", "a DICOM file"},
    {".xbm .xpm ", "an X11 picture"},
    {".ico .icns ", "an icon file"},
    {".svg .svgz ", "an SVG file"},
    {".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef .raf .rw2 "
     ".rwl "
     ".sr2 .srf .srw .x3f ",
     camera_raw},
});

std::string_view first_fit(const auto& marks, std::string_view head) {
  for (const auto& [offset, magic, kind] : marks) {
    if (bytes_at(head, offset).starts_with(magic)) return kind;
  }
  return "";
}

}  // namespace

bool is_text(std::string_view head) {
  int due = 0;  // The bytes that a character still lacks.
  for (const unsigned char byte : head) {
    const int ones = std::countl_one(byte);
    const bool is_control = byte < '\t' || (byte > '\r' && byte < ' ') || byte == 0x7F;
    if (is_control || ones > 4 || (ones == 1) != (due > 0)) return false;
    due = ones == 1 ? due - 1 : std::max(ones - 1, 0);
  }
  return true;
}

std::string_view damaged_kind(std::string_view head) {
  return is_text(head) ? "" : first_fit(damaged_marks, head);
}

ForeignKind describe_foreign(std::string_view head) {
  if (const std::string_view kind = first_fit(picture_marks, head); !kind.empty()) return {kind, true};
  if (const std::string_view kind = first_fit(other_marks, head); !kind.empty()) return {kind};
  if (is_text(head)) return {"text"};
  const std::string_view video = first_fit(video_marks, head);
  return {.name = video.empty() ? unknown_kind : video, .is_video = !video.empty()};
}

std::string_view foreign_picture_by_extension(const std::filesystem::path& path) {
  const std::string word = lowercase(path.extension().string()) + " ";
  for (const auto& [list, kind] : picture_extensions) {
    if (path.has_extension() && list.find(word) != std::string_view::npos) return kind;
  }
  return "";
}

}  // namespace pf::io
