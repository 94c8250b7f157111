// Cuts a file into frames, and says where one ends inside a frame.
#include "footage.hpp"

#include <poll.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "formats.hpp"
#include "io/transfer.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

void check_read(std::FILE* file) {
  if (std::ferror(file) != 0) io::fail_to("read");
}

bool is_at_end(std::FILE* file) {
  const int next = std::getc(file);
  check_read(file);
  return std::ungetc(next, file) == EOF;
}

}  // namespace

Footage::Footage(std::optional<io::Place> place, const std::optional<Shape>& frame, const JobArgs& args,
                 int frames, const Reserve& reserve)
    : place_(std::move(place)), limit_(frames), has_own_fps_(args.fps.empty()), total_(std::max(frames, 1)) {
  if (!place_) return;
  File file = io::naming(*place_, [&] { return io::open_to_read(*place_); });
  if (!frame && !looks_like_y4m(file.get())) {
    input_ = load_input(*place_, file.get(), args, reserve);
    return;
  }
  file_ = std::move(file);
  io::naming(*place_, [&] {
    if (frame) return open_video(*frame, reserve);
    y4m_ = read_y4m_header(file_.get());
    if (!args.layout.empty() || !args.order.empty())
      refuse("--layout and --order describe a .npy input, and this is Y4M");
    Shape shape = y4m_->shape;
    shape.format = with_meaning(shape.format, args);
    decoding_for(args).check_size(shape.width, shape.height);
    open_video(shape, reserve);
  });
}

double Footage::fps(const Job& job) const {
  return has_own_fps_ && y4m_ && y4m_->fps() > 0 ? y4m_->fps() : job.fps;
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

bool Footage::advance(Image buffer) {
  if (!moves() || number_ + 1 == limit_) return false;
  if (is_video()) {
    if (io::naming(*place_, [&] { return is_at_end(file_.get()); })) return false;
    io::naming(*place_, [&] { read_frame(std::move(buffer), number_ + 1); });
  }
  ++number_;
  return true;
}

void Footage::open_video(const Shape& frame, const Reserve& reserve) {
  io::widen_pipe(file_.get());
  input_.view = {.width = frame.width, .height = frame.height, .format = frame.format};
  if (is_at_end(file_.get()))
    fail(Error::Kind::file, "{}", y4m_ ? "it has a Y4M header, but no frame" : "the file is empty");
  total_.reset();
  std::error_code is_stream;
  if (const std::size_t size = std::filesystem::file_size(place_->path, is_stream); !is_stream) {
    const std::size_t rest = size - std::min<std::size_t>(size, std::ftell(file_.get()));
    const std::size_t header = y4m_ ? y4m_frame_header.size() : 0;
    total_ = rest / (header + dense_bytes(frame));
    if (total_ == 0) fail_as_cut(0, rest - std::min(rest, header));  // Before a wrong size is allocated.
  }
  if (limit_ != 0) total_ = std::min<std::size_t>(total_.value_or(limit_), limit_);
  if (reserve) reserve(dense_bytes(frame));
  read_frame(Image(frame), 0);
}

void Footage::read_frame(Image buffer, std::int64_t number) {
  const bool has_begun = !y4m_ || read_y4m_frame_header(file_.get());
  const std::size_t bytes = has_begun ? std::fread(buffer.data(), 1, buffer.bytes(), file_.get()) : 0;
  check_read(file_.get());
  if (bytes < buffer.bytes()) fail_as_cut(number, bytes);
  input_.view = buffer.view();
  input_.file.image = std::move(buffer);
}

void Footage::fail_as_cut(std::int64_t number, std::size_t bytes) const {
  const Shape frame = input_.view.shape();
  const std::size_t whole = dense_bytes(frame);
  if (y4m_)
    fail(Error::Kind::file, "it ends inside frame {}, after {} of its {} bytes", number, with_commas(bytes),
         with_commas(whole));
  fail(Error::Kind::file, "{} bytes is not a whole number of {} frames ({} each); check --size and --format",
       with_commas(number * whole + bytes), describe(frame), with_commas(whole));
}

}  // namespace pf::cli
