// The segments of a JPEG and what is attached behind it, found without decoding it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "io/byte_source.hpp"

namespace pf::io::jpeg {

inline constexpr std::string_view magic = "\xFF\xD8";

/// The byte after 0xFF.
namespace marker {
inline constexpr int huffman_tables = 0xC4, first_restart = 0xD0, start_of_image = 0xD8, end_of_image = 0xD9,
                     start_of_scan = 0xDA, restart_interval = 0xDD, app0 = 0xE0, app1 = 0xE1, app2 = 0xE2,
                     app12 = 0xEC, app13 = 0xED, app14 = 0xEE, app15 = 0xEF, jpeg_ls = 0xF7, comment = 0xFE;
}

inline constexpr std::string_view index_prefix{"MPF\0", 4};

struct Segment {
  int marker;
  std::size_t at;  ///< Of the body.
  std::string_view body;
};

/// Empty for a segment of any other kind.
std::string_view exif_in(const Segment& segment);

/// Gives the segments of one picture in turn, and passes over coded data, restart markers and stray bytes.
/// libjpeg can save them, but in a time that grows with their number squared.
class Segments {
 public:
  explicit Segments(ByteSource& source, std::size_t start = 0) : source_(source), at_(start + magic.size()) {}

  /// Nothing at the end marker or, without one, at the start of another picture or at the end of the file.
  std::optional<Segment> next();

  /// Of the picture, once `next` has given nothing.
  [[nodiscard]] std::size_t end() const { return at_; }

 private:
  ByteSource& source_;
  std::size_t at_;
};

/// Where the picture ends that starts at `start`.
std::size_t end_of_picture(ByteSource& source, std::size_t start);

/// What the segments before the first scan say of a picture.
struct Header {
  int process = 0;  ///< The marker that starts the frame, such as 0xC2 for progressive.
  int precision = 0, width = 0, height = 0, components = 0;
  bool has_metadata = false, has_exif = false, is_from_camera = false;
  bool tells_of_gain_map = false;     ///< A gain map's own header does too.
  bool tells_of_attachments = false;  ///< In its XMP: of a gain map, a depth map or a video.

  /// A further picture in the index of a multi-picture file.
  struct Listed {
    std::size_t at;
    int type;
  };
  std::vector<Listed> listed{};
};

/// Takes what there is, and leaves it to the decoder to find damage.
Header read_header(ByteSource& source, std::size_t start = 0);

/// What cameras and phones put behind a picture, as part of its file.
struct Attachment {
  enum class Kind : std::uint8_t { frame, preview, gain_map, other_picture, video, unknown };

  Kind kind;
  std::size_t bytes;
};

struct Layout {
  std::uint64_t scans = 0;
  bool ends_with_scan = false;    ///< Whether no segment follows the last.
  std::size_t picture_bytes = 0;  ///< Without the attachments.
  std::size_t bytes = 0;
  std::vector<Attachment> attachments{};
};

/// It looks past the end marker only if the header gives cause to, since on a pipe that means waiting.
Layout read_layout(ByteSource& source);

}  // namespace pf::io::jpeg
