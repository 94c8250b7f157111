// Writes pictures, arrays, Y4M and raw frames.
#include "outlet.hpp"

#include <cmath>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "encodings.hpp"
#include "formats.hpp"
#include "io/transfer.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

void keep_quiet(const std::string& /*note*/) {}

}  // namespace

Outlet::Outlet(const Task& task, const Footage& footage, const Job& job, const RunArgs& args)
    : run_args_(args),
      args_(args.job),
      codec_(task.codec),
      input_(settle_tags(footage.input().view.shape())),
      source_axes_(footage.input().file.axes),
      metadata_(footage.input().file.metadata),
      is_drawn_(!task.input),
      is_later_(footage.number() > 0),
      reads_y4m_(footage.y4m()) {
  const bool follows_input = codec_ == nullptr && !task.writes_frames && !task.writes_y4m;
  if (task.writes_y4m || (follows_input && footage.y4m())) {
    y4m_ = footage.y4m().value_or(Y4mHeader{.shape = {}, .rate = {}, .others = {"Ip", "A1:1"}});
    if (y4m_->rate.empty() || !args_.fps.empty()) y4m_->rate = y4m_rate(job.fps);
  } else if (follows_input) {
    codec_ = task.input ? footage.input().file.codec : io::codec_by_extension("generated.png");
    if (args_.out_tags.given())
      refuse("--out-matrix and --out-range describe YUV frames; give --out-format too");
  }
}

Format Outlet::stored_format(const io::Place& place, Shape natural) const {
  if (y4m_) {
    if (natural.batch > 1)
      fail(Error::Kind::file, "{}: Y4M holds no batch; write raw frames or .npy", place.name);
    const Format asked = frame_format(y4m_format(natural.format, input_), input_, args_);
    const Format held = y4m_format(asked, input_);
    if (held.layout != asked.layout || held.order != asked.order || held.type != asked.type) {
      refuse("{}: Y4M holds planar YUV or grey, such as yuv420p, and not {}", place.name, args_.out_format);
    }
    return held;
  }
  if (codec_ == nullptr) return frame_format(natural.format, input_, args_);
  // A generator's floats are no depth that the user had, and so need no note.
  natural.format = without_yuv(natural.format);
  const bool is_quiet = is_later_ || (is_drawn_ && natural.format.type == SampleType::f32 &&
                                      natural.format.channels() % 2 == 1);
  return io::stored_format(place, *codec_, natural, is_quiet ? keep_quiet : say_note);
}

std::vector<std::string> Outlet::notes(const io::Place& place, const Shape& stored) const {
  if (codec_ != nullptr) return unheeded(*codec_, run_args_);
  std::vector<std::string> all{assumption(stored, "--out-")};
  if (!y4m_ && reads_y4m_ && place.path.empty())
    all.emplace_back(
        "--out-format writes raw frames; for Y4M in another format, end the pipeline with to(...)");
  if (!y4m_) return all;

  Shape untagged = stored;
  untagged.format.matrix = YuvMatrix::unspecified;
  if (settle_tags(stored).matrix != settle_tags(untagged).matrix && args_.out_tags.matrix.empty()) {
    all.emplace_back(
        "it keeps the input's matrix, which Y4M cannot name, and at this size readers guess another; "
        "--out-matrix converts it");
  }
  const Shape& source = y4m_->shape;
  const bool keeps_shape = std::abs(1.0 * stored.width * source.height -
                                    1.0 * stored.height * source.width) <= source.width + source.height;
  if (!keeps_shape && !y4m_->has_square_pixels())
    all.emplace_back(
        "it keeps the input's pixel aspect, which is not square; if the pipeline stretches or turns the "
        "picture, set it anew");
  return all;
}

void Outlet::add_output(const io::Place& place, const Shape& stored, const Heritage& heritage) {
  io::Encoding& encoding = encodings_.emplace_back();
  if (codec_ == nullptr) return;
  const NoteHandler note = io::notes_about(place, is_later_ ? keep_quiet : say_note);
  encoding = heeded(*codec_, run_args_);
  if (is_array(codec_)) {
    encoding.source_axes = source_axes_;
  } else {
    encoding.metadata = io::metadata_for(*codec_, stored, heritage.of(metadata_, note), note);
  }
}

void Outlet::append(std::span<const Draft> drafts, std::span<const Image> results) {
  for (int i = 0; i < count(drafts); ++i)
    drafts[i].write([&](std::FILE* file) { write(results[i], encodings_[i], file); });
  has_begun_ = true;
}

void Outlet::write(const Image& result, const io::Encoding& encoding, std::FILE* file) const {
  if (codec_ != nullptr) return codec_->encode(result.view().resolved(), encoding, file);
  if (y4m_) {
    const std::string headers =
        (has_begun_ ? "" : y4m_header(result.shape(), *y4m_)).append(y4m_frame_header);
    std::fputs(headers.c_str(), file);
  }
  std::fwrite(result.data(), 1, result.bytes(), file);
}

}  // namespace pf::cli
