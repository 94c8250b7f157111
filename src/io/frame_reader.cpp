// Cuts a file into frames, and says where one ends inside a frame.
#include "io/frame_reader.hpp"

#include <poll.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <system_error>
#include <utility>

#include "base/formats.hpp"
#include "base/strings.hpp"
#include "io/color_tags.hpp"
#include "io/ffmpeg.hpp"
#include "io/fields.hpp"
#include "io/files.hpp"
#include "io/frame_formats.hpp"
#include "io/transfer.hpp"

namespace pf::io {
namespace {

void check_read(std::FILE* file) {
  if (std::ferror(file) != 0) fail_to("read");
}

bool is_at_end(std::FILE* file) {
  const int next = std::getc(file);
  check_read(file);
  return std::ungetc(next, file) == EOF;
}

}  // namespace

ConstView view_of(const Decoded& file) {
  ConstView view = file.image.view();
  if (!file.axes.empty() && has_alpha(view.format)) view.format.alpha = usual_alpha(view.format.type);
  return view;
}

FrameReader::FrameReader(std::optional<Place> place, InputOptions options, Decoding decoding, int frames)
    : place_(std::move(place)),
      options_(std::move(options)),
      decoding_(std::move(decoding)),
      limit_(frames),
      total_(std::max(frames, 1)) {
  if (!place_) return;
  decoding_.options.layout = options_.layout;
  File file = naming(*place_, [&] { return open_to_read(*place_); });
  const bool is_pipe = naming(*place_, [&] { return is_stream(*place_); });
  if (is_pipe) std::setvbuf(file.get(), nullptr, _IONBF, 0);
  const bool has_pictures = !options_.raw && !looks_like_y4m(file.get());
  if (has_pictures && !is_pipe) {
    open_file(file.get());
    return;
  }
  decoding_.options.all_frames = false;  // A pipe's frames are its pictures.
  file_ = std::move(file);
  widen_pipe(file_.get());
  if (has_pictures) {
    pictures_ = std::make_unique<PictureStream>(file_.get(), decoding_.reserve);
    if (limit_ == 0) total_.reset();
    read_picture(0);
    return;
  }
  naming(*place_, [&] {
    if (options_.raw) return open_video(raw_shape(options_));
    y4m_ = read_y4m_header(file_.get());
    if (!options_.layout.empty() || options_.order)
      refuse("--layout and --order describe a .npy input, and this is Y4M");
    Shape shape = y4m_->shape;
    shape.format = with_meaning(shape.format, options_);
    decoding_.check_size(shape.width, shape.height);
    open_video(shape);
  });
}

void FrameReader::open_file(std::FILE* file) {
  std::string head;
  naming(*place_, [&] {
    read_up_to(file, signature_bytes, head);
    if (std::fseek(file, 0, SEEK_SET) != 0) fail_to("read");
  });
  if (ffmpeg::is_video(place_->path, head)) return naming(*place_, [&] { open_video_file(); });
  Decoded still = load(*place_, file, decoding_);
  naming(*place_, [&] {
    if (still.is_animated && decoding_.options.all_frames) {
      open_video_file();
      retag(decoded_.metadata, color_tags_of(still.metadata));
    } else if (still.milliseconds.size() > 1) {
      open_animation(std::move(still));
    } else {
      take_picture(std::move(still));
    }
  });
}

void FrameReader::open_video_file() {
  if (!options_.layout.empty() || options_.order)
    refuse("--layout and --order describe a .npy input, and this is a video");
  const VideoInfo& info = video_file_.emplace(probe_video(place_->path));
  y4m_ = info.header;
  Shape shape = info.header.shape;
  shape.format = with_meaning(shape.format, options_);
  view_ = dense_view(shape);
  decoded_.metadata.color_chunks = info.chunks;
  total_ = limit_ != 0 ? std::min<std::size_t>(info.frames.value_or(limit_), limit_) : info.frames;
  Image first = decoding_.allocate(shape);
  decoder_ = std::make_unique<VideoDecoder>(info);
  if (!decode_frame(std::move(first))) fail(Error::Kind::file, "its video has no frame");
  start_ = tag_.nanoseconds.value();
}

void FrameReader::open_animation(Decoded all) {
  // Browsers show a frame of 10 ms or less for 100, and files are made for them.
  for (int& length : all.milliseconds) length = length <= 10 ? 100 : length;
  animation_ = all.image;
  Shape shape = animation_.shape();
  total_ = limit_ != 0 ? std::min<std::int64_t>(shape.batch, limit_) : shape.batch;
  const double seconds = std::accumulate(all.milliseconds.begin(), all.milliseconds.end(), 0.0) / 1000;
  const std::string rate = y4m_rate(std::exchange(shape.batch, 1) / seconds);
  all.image = Image(shape);
  take_picture(std::move(all));
  y4m_ = {view_.shape(), rate, {"Ip", "A1:1"}};
  show_frame(Image(view_.shape()), 0);
}

bool FrameReader::decode_frame(Image buffer) {
  const std::optional<std::int64_t> time = decoder_->read(buffer.data(), dense_bytes(frame_shape()));
  if (!time) return false;
  tag_.nanoseconds = time;
  take_frame(std::move(buffer));
  return true;
}

void FrameReader::show_frame(Image buffer, std::int64_t number) {
  std::memcpy(buffer.data(), static_cast<const std::byte*>(animation_.data()) + number * buffer.bytes(),
              buffer.bytes());
  tag_.nanoseconds =
      number == 0 ? 0
                  : tag_.nanoseconds.value() + std::int64_t{1'000'000} * decoded_.milliseconds[number - 1];
  take_frame(std::move(buffer));
}

double FrameReader::fps(std::optional<double> asked) const {
  return asked.value_or(y4m_ && y4m_->fps() > 0 ? y4m_->fps() : default_fps);
}

double FrameReader::seconds(std::optional<double> asked_fps) const {
  if (tag_.nanoseconds && !asked_fps) return static_cast<double>(*tag_.nanoseconds - start_) / 1e9;
  return static_cast<double>(number_) / fps(asked_fps);
}

std::size_t FrameReader::frames_left(std::size_t inputs) const {
  const std::size_t done = number_;
  return std::max(inputs * total_.value_or(2 * done + 1), done + 1) - done;
}

bool FrameReader::is_starved() const {
  if (!file_ || !is_video() || (pictures_ && pictures_->is_ahead())) return false;
  pollfd source{.fd = fileno(file_.get()), .events = POLLIN, .revents = 0};
  return poll(&source, 1, 0) == 0;
}

bool FrameReader::advance(Image buffer) {
  if (number_ + 1 == limit_) return false;
  look_ahead();
  if (!moves()) return false;
  if (is_picture_stream()) {
    if (!has_next_picture()) return false;
    read_picture(number_ + 1);
  } else if (decoder_) {
    if (!naming(*place_, [&] { return decode_frame(std::move(buffer)); })) return false;
  } else if (animation_.data() != nullptr) {
    if (number_ + 1 == animation_.shape().batch) return false;
    show_frame(std::move(buffer), number_ + 1);
  } else if (is_video()) {
    if (naming(*place_, [&] { return is_at_end(file_.get()); })) return false;
    naming(*place_, [&] { read_frame(std::move(buffer), number_ + 1); });
  }
  ++number_;
  return true;
}

void FrameReader::look_ahead() {
  if (pictures_ && !has_several_pictures_) has_several_pictures_ = has_next_picture();
}

bool FrameReader::has_next_picture() {
  if (has_ended_) return false;
  has_ended_ = !naming(*place_, [&] { return pictures_->has_next(); });
  if (const std::uint64_t bytes = pictures_->trailer_bytes(); has_ended_ && bytes > 0) {
    add_trailer(bytes, decoded_);
    notes_about(*place_, decoding_.options.on_note)(trailer_note(bytes));
  }
  return !has_ended_;
}

void FrameReader::read_picture(std::int64_t number) {
  const Place frame{{}, number == 0 ? place_->name : fmt::format("{}, frame {}", place_->name, number)};
  Decoding decoding = decoding_;
  if (number > 0) decoding.reserve = nullptr;  // It takes the place of the one before.
  decoding.options.on_note = [&](const std::string& text) {
    if (noted_.insert(text).second) notes_about(frame, decoding_.options.on_note)(text);
  };
  naming(frame, [&] { take_picture(pictures_->next(decoding)); });
}

void FrameReader::take_picture(Decoded picture) {
  if (picture.axes.empty() && (!options_.layout.empty() || options_.order)) {
    refuse("--layout and --order describe a .npy input, and this is {}; to(planar, bgr) shapes the output",
           picture.codec->name);
  }
  ConstView view = view_of(picture);
  if (options_.order && view.format.channel_count != 0)
    refuse("--order goes with colours, and this array has {} channels", view.format.channels());
  if (options_.order == ColorOrder::bgr && view.format.channels() >= 3)
    view.format.order = view.format.channels() == 3 ? "bgr" : "bgra";
  view.format = with_meaning(view.format, options_);
  view_ = view;
  decoded_ = std::move(picture);
}

Shape FrameReader::frame_shape() const {
  Shape shape = view_.shape();
  if (has_split_fields_) shape.batch = 1;
  return shape;
}

void FrameReader::split_fields() {
  if (!y4m_ || !y4m_->is_interlaced() || has_split_fields_) return;
  Shape shape = frame_shape();
  shape.batch = 2;
  Image pair(shape);
  std::memcpy(pair.data(), decoded_.image.data(), decoded_.image.bytes());
  has_split_fields_ = true;
  take_frame(std::move(pair));
}

void FrameReader::open_video(const Shape& frame) {
  view_ = dense_view(frame);
  if (is_at_end(file_.get()))
    fail(Error::Kind::file, "{}", y4m_ ? "it has a Y4M header, but no frame" : "the file is empty");
  total_.reset();
  std::error_code is_stream;
  if (const std::size_t size = std::filesystem::file_size(place_->path, is_stream); !is_stream) {
    const std::size_t rest = size - std::min<std::size_t>(size, std::ftell(file_.get()));
    const std::size_t header = y4m_ ? y4m_frame_header().size() : 0;
    total_ = rest / (header + dense_bytes(frame));
    if (total_ == 0) fail_as_cut(0, rest - std::min(rest, header));  // Before a wrong size is allocated.
  }
  if (limit_ != 0) total_ = std::min<std::size_t>(total_.value_or(limit_), limit_);
  if (decoding_.reserve) decoding_.reserve(dense_bytes(frame));
  read_frame(Image(frame), 0);
}

void FrameReader::read_frame(Image buffer, std::int64_t number) {
  const std::optional<std::string> parameters = y4m_ ? read_y4m_frame_header(file_.get()) : "";
  const std::size_t whole = dense_bytes(frame_shape());
  const std::size_t bytes = parameters ? std::fread(buffer.data(), 1, whole, file_.get()) : 0;
  check_read(file_.get());
  if (bytes < whole) fail_as_cut(number, bytes);
  tag_.parameters = *parameters;
  take_frame(std::move(buffer));
}

void FrameReader::take_frame(Image buffer) {
  if (has_split_fields_) io::split_fields(buffer, y4m_->is_interlaced(tag_.parameters));
  view_ = buffer.view();
  decoded_.image = std::move(buffer);
}

void FrameReader::fail_as_cut(std::int64_t number, std::size_t bytes) const {
  const Shape frame = frame_shape();
  const std::size_t whole = dense_bytes(frame);
  if (y4m_)
    fail(Error::Kind::file, "it ends inside frame {}, after {} of its {} bytes", number, with_commas(bytes),
         with_commas(whole));
  fail(Error::Kind::file, "{} bytes is not a whole number of {} frames ({} each); check --size and --format",
       with_commas(number * whole + bytes), describe(frame), with_commas(whole));
}

}  // namespace pf::io
