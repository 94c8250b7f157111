// Cuts a file into frames, and refuses one that ends inside a frame.
#include "footage.hpp"

#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/transfer.hpp"

namespace pf::cli {
namespace {

void check_read(std::FILE* file) {
  if (std::ferror(file) != 0)
    fail(Error::Kind::file, "cannot read: {}", std::generic_category().message(errno));
}

bool is_at_end(std::FILE* file) {
  const int next = std::getc(file);
  check_read(file);
  return std::ungetc(next, file) == EOF;
}

}  // namespace

Footage::Footage(std::optional<io::Place> place, const std::optional<Shape>& frame, const JobArgs& args,
                 int frames)
    : place_(std::move(place)), limit_(frames) {
  if (!frame) {
    if (place_) input_ = load_input(*place_, args);
    total_ = std::max(frames, 1);
    return;
  }
  io::naming(*place_, [&] {
    file_ = io::open_to_read(*place_);
    input_.view = {.width = frame->width, .height = frame->height, .format = frame->format};
    std::error_code is_stream;
    const std::size_t size = std::filesystem::file_size(place_->path, is_stream);
    if (!is_stream) {
      check_whole(size);
      total_ = size / dense_bytes(*frame);
    }
    if (frames != 0) total_ = std::min<std::size_t>(total_.value_or(frames), frames);
    input_.file.image = Image(*frame);
    input_.view = input_.file.image.view();
    read_frame();
  });
}

std::size_t Footage::frames_left(std::size_t inputs) const {
  const std::size_t done = number_;
  return std::max(inputs * total_.value_or(2 * done + 1), done + 1) - done;
}

bool Footage::is_starved() const {
  if (file_ == nullptr) return false;
  pollfd source{.fd = fileno(file_.get()), .events = POLLIN, .revents = 0};
  return poll(&source, 1, 0) == 0;
}

bool Footage::advance() {
  if (!moves() || number_ + 1 == limit_) return false;
  if (file_ != nullptr && io::naming(*place_, [&] { return is_at_end(file_.get()); })) return false;
  ++number_;
  if (file_ != nullptr) io::naming(*place_, [&] { read_frame(); });
  return true;
}

void Footage::read_frame() {
  Image& frame = input_.file.image;
  const std::size_t bytes = std::fread(frame.data(), 1, frame.bytes(), file_.get());
  check_read(file_.get());
  check_whole(number_ * frame.bytes() + bytes);
}

void Footage::check_whole(std::size_t bytes) const {
  if (bytes == 0) fail(Error::Kind::file, "the file is empty");
  const Shape frame = input_.view.shape();
  if (bytes % dense_bytes(frame) == 0) return;
  fail(Error::Kind::file, "{} bytes is not a whole number of {} frames ({} each); check --size and --format",
       with_commas(bytes), describe(frame), with_commas(dense_bytes(frame)));
}

}  // namespace pf::cli
