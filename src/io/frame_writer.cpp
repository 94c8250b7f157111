// Writes pictures, arrays, Y4M and raw frames.
#include "io/frame_writer.hpp"

#include <algorithm>

#include "api/internal.hpp"
#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/encodings.hpp"
#include "io/fields.hpp"
#include "io/frame_formats.hpp"
#include "io/metadata.hpp"
#include "io/replacement.hpp"
#include "io/transfer.hpp"
#include "report.hpp"

namespace pf::cli {

FrameWriter::FrameWriter(Batch& batch, const Task& task, const FrameReader& reader,
                         std::vector<Target> targets)
    : batch_(batch),
      args_(batch.args),
      task_(task),
      reader_(reader),
      targets_(std::move(targets)),
      codec_(task.codec),
      follows_input_(codec_ == nullptr && !task.writes_frames && !task.writes_y4m) {
  bool writes_y4m = task.writes_y4m || (follows_input_ && reader.y4m());
  for (const Target& target : targets_) {
    if (target.replaced == nullptr || task.writes_frames) continue;
    const bool is_picture = target.replaced->codec != nullptr;
    codec_ = is_picture ? &io::codec_in_place(*target.replaced, task.codec) : nullptr;
    writes_y4m = !is_picture && (reader.y4m() || task.writes_y4m);
    follows_input_ = false;
  }
  if (writes_y4m) {
    y4m_ = reader.y4m().value_or(Y4mHeader{.shape = {}, .rate = {}, .others = {"Ip", "A1:1"}});
    if (y4m_->rate.empty() || !args_.job.fps.empty()) y4m_->rate = y4m_rate(batch.job.fps);
  } else if (follows_input_ && args_.job.out_tags.given()) {
    refuse("--out-matrix and --out-range describe YUV frames; give --out-format too");
  }
}

const io::Codec* FrameWriter::codec() const {
  if (!follows_input_ || y4m_) return codec_;
  return task_.input ? reader_.input().file.codec : io::codec_by_extension("generated.png");
}

void FrameWriter::plan(std::vector<Named<Shape>>& shapes, const RunOptions& options) {
  // Frames that join those before them in one array or one video.
  const bool joins = !outputs_.empty() && (planned_codec_ == nullptr || is_array(planned_codec_));
  if (!joins) planned_codec_ = codec();
  mappings_.clear();
  std::vector<Output> outputs;
  for (int i = 0; i < count(shapes); ++i) {
    Shape& shape = shapes[i].value;
    outputs.push_back(planned_codec_ != nullptr ? plan_picture(i, shape, options)
                                                : plan_frames(i, shape, options));
    shape = outputs.back().stored;
    if (joins && shape != outputs_[i].stored) {
      fail(Error::Kind::file,
           "{}: frame {} comes out as {}, and those before it as {}; resize and convert them all alike, or "
           "put "
           "{{frame:04}} in -o",
           targets_[i].place.name, reader_.number(), describe(shape), describe(outputs_[i].stored));
    }
  }
  if (!joins) outputs_ = std::move(outputs);
}

FrameWriter::Output FrameWriter::plan_picture(int index, Shape shape, const RunOptions& options) {
  const auto& [place, replaced, say] = targets_[index];
  const io::Codec& codec = *planned_codec_;
  const io::Decoded& source = replaced != nullptr ? *replaced : reader_.input().file;
  const bool keeps_all = replaced != nullptr && !args_.strip;
  std::vector<std::string> notes;  // They are not true of a file that is refused.
  const NoteHandler note = [&](const std::string& text) { notes.push_back(text); };

  const Format natural = shape.format = without_yuv(shape.format);
  shape.format = io::naming(place, [&] { return codec.stored_format(shape, note); });
  // A generator's floats are no depth that the user had.
  if (!task_.input && natural.type == SampleType::f32 && natural.channels() % 2 == 1) notes.clear();

  Output output{.stored = shape, .encoding = heeded(codec, args_)};
  io::Encoding& encoding = output.encoding;
  for (const std::string& text : unheeded(codec, args_)) batch_.note_once(place, text);
  if (replaced != nullptr && encoding.compression.empty() && !replaced->lossless.empty()) {
    encoding.compression = replaced->lossless;
    if (std::exchange(encoding.quality, 0) != 0)
      note("it stays lossless, so --quality does not apply; --compression lossy changes that");
  }

  io::Losses losses = source.unread;
  if (is_array(&codec)) {
    encoding.source_axes = reader_.input().file.axes;
  } else {
    Metadata metadata = batch_.metadata_policy.of(source, replaced != nullptr, note);
    io::exif::Resolution resolution{metadata.dpi_x, metadata.dpi_y};
    if (&source != &reader_.input().file) {  // Nothing tells where a further input's pixels have gone.
      if (shape.width != source.image.width() || shape.height != source.image.height()) resolution = {};
    } else if (resolution.dpi_x != 0) {
      resolution = io::resolution_after(mapping_of(index, options), resolution);
    }
    metadata.dpi_x = resolution.dpi_x;
    metadata.dpi_y = resolution.dpi_y;
    encoding.metadata =
        io::metadata_for(codec, shape, std::move(metadata), note, keeps_all ? &losses : nullptr);
    if (keeps_all) encoding.extras = source.extras;
  }
  if (replaced != nullptr) {
    io::add_format_losses(replaced->image.format(), natural, shape.format, losses);
    check_replaceable(targets_[index], losses);
  }
  std::ranges::for_each(notes, say);
  return output;
}

void FrameWriter::check_replaceable(const Target& target, const io::Losses& losses) const {
  if (target.replaced->pages > 1) {
    fail(Error::Kind::file,
         "{}: it has {} pages or frames, and its result would keep one; name another output",
         target.place.name, target.replaced->pages);
  }
  if (!losses.empty() && !args_.strip) {
    fail(Error::Kind::file,
         "{}: replacing it would lose {}; name another output, or give --strip to keep the bare picture",
         target.place.name, losses.text());
  }
}

FrameWriter::Output FrameWriter::plan_frames(int index, Shape shape, const RunOptions& options) {
  const Target& target = targets_[index];
  if (target.replaced != nullptr) check_replaceable(target, target.replaced->unread);
  const auto note = [&](const std::string& text) { batch_.note_once(target.place, text); };
  shape.format = y4m_ ? y4m_stored_format(index, shape, options)
                      : frame_format(shape.format, settle_tags(reader_.frame_shape()), args_.job);
  note(assumption(shape, "--out-"));

  Output output{.stored = shape};
  if (reader_.has_split_fields()) {
    output.swaps_fields = io::swaps_fields(mapping_of(index, options));
    output.woven = Image(shape);
  }
  if (y4m_) {
    Y4mHeader header = *y4m_;
    if (output.swaps_fields) header.swap_fields();
    if (const std::optional<io::Ratio> aspect = header.oblong_pixels())
      header.set_pixel_aspect(io::pixel_aspect_after(mapping_of(index, options), *aspect));
    output.y4m_header = y4m_header(shape, header);
    if (is_unusual_matrix(shape) && args_.job.out_tags.matrix.empty())
      note("other programs will guess another matrix at this size, so tell them; --out-matrix converts it");
  } else if (reader_.y4m()) {
    if (output.swaps_fields)
      note("its top and bottom fields have changed places, which raw frames cannot say");
    if (target.place.path.empty())
      note("--out-format writes raw frames; for Y4M in another format, end the pipeline with to(...)");
  }
  return output;
}

Format FrameWriter::y4m_stored_format(int index, const Shape& natural, const RunOptions& options) const {
  const std::string& name = targets_[index].place.name;
  if (natural.batch > 1) fail(Error::Kind::file, "{}: Y4M holds no batch; write raw frames or .npy", name);
  Format input = settle_tags(reader_.frame_shape());
  Format result = natural.format;
  // A reader will guess again, from the new size.
  if (input.is_yuv() && reader_.frame_shape().format.matrix == YuvMatrix::unspecified) {
    input.matrix = settle_tags({natural.width, natural.height, Format::yuv420p}).matrix;
    if (result.is_yuv() && result.matrix != input.matrix && inherits_matrix(index, options))
      result.matrix = input.matrix;
  }
  const Format asked = frame_format(y4m_format(result, input), input, args_.job);
  const Format held = y4m_format(asked, input);
  if (held.layout != asked.layout || held.order != asked.order || held.type != asked.type)
    refuse("{}: Y4M holds planar YUV or grey, such as yuv420p, and not {}", name, args_.job.out_format);
  return held;
}

/// It does unless the pipeline names a matrix, in which case another one for the input changes nothing.
bool FrameWriter::inherits_matrix(int index, const RunOptions& options) const {
  const auto result_from = [&](YuvMatrix matrix) {
    Shape input = reader_.frame_shape();
    input.format.matrix = matrix;
    return batch_.job.pipeline.output_shapes(input, options)[index].value.format.matrix;
  };
  return result_from(YuvMatrix::bt601) != result_from(YuvMatrix::bt709);
}

io::Mapping FrameWriter::mapping_of(int index, const RunOptions& options) {
  if (mappings_.empty())
    mappings_ = api::source_matrices(batch_.job.pipeline, reader_.frame_shape(), options);
  return mappings_[index];
}

void FrameWriter::append(std::span<const Draft> drafts, std::span<const Image> results,
                         const std::string& parameters) {
  for (int i = 0; i < count(drafts); ++i)
    drafts[i].write([&](std::FILE* file) { write(outputs_[i], results[i], parameters, file); });
  has_begun_ = true;
}

void FrameWriter::write(Output& output, const Image& result, const std::string& parameters,
                        std::FILE* file) const {
  if (planned_codec_ != nullptr)
    return planned_codec_->encode(result.view().resolved(), output.encoding, file);
  if (y4m_) {
    if (!has_begun_) io::put_bytes(file, output.y4m_header);
    io::put_bytes(file, y4m_frame_header(parameters, output.swaps_fields));
  }
  const bool is_pair = output.woven.data() != nullptr;
  if (is_pair) io::weave_fields(result, output.swaps_fields, output.woven);
  const Image& frame = is_pair ? output.woven : result;
  std::fwrite(frame.data(), 1, frame.bytes(), file);
}

}  // namespace pf::cli
