// Cuts a file into frames, and refuses one that ends inside a frame.
#include "frames.hpp"

#include <cstdint>
#include <utility>

#include "base/strings.hpp"
#include "base/views.hpp"
#include "io/transfer.hpp"

namespace pf::cli {

FrameReader::FrameReader(io::Place place, const Shape& frame)
    : place_(std::move(place)), frame_(frame), frame_bytes_(dense_bytes(frame)) {
  io::naming(place_, [&] {
    file_ = io::open_to_read(place_);
    std::error_code is_stream;
    const std::size_t size = std::filesystem::file_size(place_.path, is_stream);
    if (is_stream) return;
    check_whole(size);
    expected_frames_ = size / frame_bytes_;
  });
}

ConstView FrameReader::read(int most) {
  io::naming(place_, [&] {
    bytes_.clear();
    io::read_up_to(file_.get(), std::min<std::size_t>(most, SIZE_MAX / frame_bytes_) * frame_bytes_, bytes_);
    bytes_read_ += bytes_.size();
    check_whole(bytes_read_);
  });
  return {.data = bytes_.data(),
          .width = frame_.width,
          .height = frame_.height,
          .format = frame_.format,
          .batch = static_cast<int>(bytes_.size() / frame_bytes_)};
}

void FrameReader::check_whole(std::size_t bytes) const {
  if (bytes == 0) fail(Error::Kind::file, "the file is empty");
  if (bytes % frame_bytes_ == 0) return;
  fail(Error::Kind::file, "{} bytes is not a whole number of {} frames ({} each); check --size and --format",
       with_commas(bytes), describe(frame_), with_commas(frame_bytes_));
}

}  // namespace pf::cli
