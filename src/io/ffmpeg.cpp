// Muxers that write several files, such as those of HLS and DASH, are left out.
#include "io/ffmpeg.hpp"

#include <array>
#include <utility>

#include "base/strings.hpp"
#include "io/codec.hpp"

namespace pf::io::ffmpeg {
namespace {

/// Each with its extensions, which have a space after them.
constexpr auto muxers = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"mp4", ".mp4 .m4v .f4v "},
    {"mov", ".mov .qt "},
    {"3gp", ".3gp "},
    {"3g2", ".3g2 "},
    {"matroska", ".mkv "},
    {"webm", ".webm "},
    {"avi", ".avi "},
    {"mpegts", ".ts .mts .m2ts .m2t "},
    {"mpeg", ".mpg .mpeg "},
    {"vob", ".vob "},
    {"flv", ".flv "},
    {"asf", ".wmv .asf "},
    {"ogv", ".ogv "},
    {"mxf", ".mxf "},
    {"nut", ".nut "},
    {"dv", ".dv "},
    {"ivf", ".ivf "},
    {"h264", ".h264 .264 "},
    {"hevc", ".hevc .h265 .265 "},
    {"mpeg2video", ".m2v "},
    {"gif", ".gif "},
    {"apng", ".apng "},
});

}  // namespace

std::string_view muxer_for(const std::filesystem::path& path) {
  const std::string word = lowercase(path.extension().string()) + " ";
  for (const auto& [muxer, extensions] : muxers) {
    if (path.has_extension() && extensions.find(word) != std::string_view::npos) return muxer;
  }
  return "";
}

bool is_video(const std::filesystem::path& path, std::string_view head) {
  if (head.empty()) return false;
  const ForeignKind kind = foreign_kind(head);
  return kind.is_video || (kind.name == unknown_kind && !muxer_for(path).empty() && muxer_for(path) != "gif");
}

Words input(const std::filesystem::path& path) {
  return {"-protocol_whitelist", "file", "-i", "file:" + path.string()};
}

std::unique_ptr<Process> start(const std::string& program, const Words& words,
                               const Process::Files& files) try {
  Words all{program, "-v", "error"};
  add(all, words);
  return std::make_unique<Process>(all, files);
} catch (const Error& error) {
  fail(Error::Kind::file, "video needs the package ffmpeg, 5.1 or later: {}", error.what());
}

void fail_with(std::string_view lead, const Process& process) {
  std::string text = "\n" + process.errors();
  for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;) text.insert(++at, "  ");
  fail(Error::Kind::file, "{}:{}", lead, text);
}

}  // namespace pf::io::ffmpeg
