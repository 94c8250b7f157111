// Lists folders, and looks into files whose names do not promise an image.
#include "batch/folders.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "batch/patterns.hpp"
#include "io/codec.hpp"
#include "io/ffmpeg.hpp"
#include "io/y4m.hpp"

namespace pf::batch {
namespace {

namespace fs = std::filesystem;

/// What a file is, if it is not read. One that is named like a kind that is, or cannot be opened, has to fail
/// in its turn.
io::ForeignKind other_kind(const io::Place& place) try {
  std::error_code ignored;
  if (io::codec_by_extension(place.path) != nullptr || lowercase(place.path.extension().string()) == ".y4m" ||
      !fs::is_regular_file(place.path, ignored)) {
    return {};
  }
  std::string head;
  io::read_up_to(io::open_to_read(place).get(), io::signature_bytes, head);
  if (head.starts_with(io::y4m_magic)) return {};
  const io::ForeignKind kind = head.empty() ? io::ForeignKind{"empty"} : io::foreign_kind(head);
  const std::string_view promised = io::foreign_picture_by_extension(place.path);
  if (promised.empty() || kind.is_picture) return kind;
  // Most raw files start as a TIFF does, while a phone's .heic may well be a JPEG.
  const bool is_read =
      kind.name.empty() && (promised != io::camera_raw || io::codec_by_content(head).name != "TIFF");
  return is_read ? kind : io::ForeignKind{promised, true};
} catch (const Error&) {
  return {};
}

bool is_video_file(const io::Place& place) try {
  if (std::error_code ignored; !fs::is_regular_file(place.path, ignored)) return false;
  std::string head;
  io::read_up_to(io::open_to_read(place).get(), io::signature_bytes, head);
  return io::ffmpeg::is_video(place.path, head);
} catch (const Error&) {
  return false;
}

class Surveyor {
 public:
  explicit Surveyor(const BatchJob& job) : job_(job), output_folder_(fixed_folder(job.output)) {}

  void add_file(Found file) {
    const auto [kind, is_picture, is_marked_video] =
        job_.read.raw ? io::ForeignKind{} : other_kind(file.place);
    file.is_video = !kind.empty() && !is_picture && is_video_file(file.place);
    if (kind.empty() || file.is_video) return result.images.push_back(std::move(file));
    if (!is_picture) return skip(file.place.path, kind);
    report(file.place, fmt::format("this is {}, which is not read; convert it to PNG, JPEG or TIFF", kind));
    ++result.unreadable_pictures;
  }

  void add_folder(const fs::path& folder, const fs::path& branch) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error))
      entries.push_back(*entry);
    if (error) report({folder}, "cannot read the folder: " + error.message());
    std::ranges::sort(entries);
    for (const fs::directory_entry& entry : entries) add_entry(entry, branch / entry.path().filename());
  }

  /// A run writes pictures or videos, and where both are found it passes over the others. It writes videos if
  /// the output's name says so or, where that leaves it open, if nothing else is found.
  void choose_kind() {
    const auto is_video = [](const Found& file) {
      return file.is_video || lowercase(file.place.path.extension().string()) == ".y4m";
    };
    const std::string_view muxer = io::ffmpeg::muxer_for(job_.output);
    const bool writes_videos = !muxer.empty() && muxer != "gif";
    const bool writes_pictures =
        !has_frame_field(job_.output) && io::codec_by_extension(job_.output) != nullptr;
    const bool has_videos = std::ranges::any_of(result.images, is_video);
    const bool has_pictures = !std::ranges::all_of(result.images, is_video);
    std::erase_if(result.images, [&](const Found& file) {
      const bool is_left =
          writes_videos ? has_videos && !is_video(file) : file.is_video && (writes_pictures || has_pictures);
      if (is_left)
        skip(file.place.path, writes_videos ? "a picture, and this run writes videos"
                                            : "a video, and this run writes pictures");
      return is_left;
    });
  }

  Survey result;

 private:
  void report(const io::Place& place, std::string_view cause) const {
    job_.on_error(Error(Error::Kind::file, fmt::format("{}: {}", place.name, cause)));
  }

  void skip(const fs::path& path, std::string_view kind) const {
    io::notes_about({path}, job_.on_note)(fmt::format("skipped, as it is {}", kind));
  }

  void add_entry(const fs::directory_entry& entry, const fs::path& branch) {
    std::error_code ignored;
    if (branch.filename().native().starts_with('.')) return skip(entry, "hidden");
    if (entry.is_other(ignored)) return skip(entry, "a pipe, a socket or a device");
    if (!entry.is_directory(ignored)) return add_file({{entry.path()}, branch});
    if (fs::equivalent(entry, output_folder_, ignored)) return skip(entry, "where the outputs go");
    if (!job_.recursive) return skip(entry, "a folder; --recursive takes it in");
    if (entry.is_symlink(ignored)) return skip(entry, "a link to a folder");
    add_folder(entry, branch);
  }

  const BatchJob& job_;
  fs::path output_folder_;
};

}  // namespace

Survey survey(const BatchJob& job) {
  Surveyor surveyor(job);
  for (const fs::path& name : job.inputs) {
    const io::Place input = input_place(name);
    if (std::error_code ignored; fs::is_directory(input.path, ignored)) {
      surveyor.add_folder(input.path, "");
    } else if (job.inputs.size() == 1) {
      return {.images = {{input, input.path.filename(), !job.read.raw && is_video_file(input)}}};
    } else {
      surveyor.add_file({input, input.path.filename()});
    }
  }
  surveyor.choose_kind();
  if (surveyor.result.images.empty() && surveyor.result.unreadable_pictures == 0 && !job.inputs.empty()) {
    fail(Error::Kind::file, "there is no image {}",
         job.inputs.size() == 1 ? "in " + first_input(job)->name : "among the inputs");
  }
  return std::move(surveyor.result);
}

}  // namespace pf::batch
