// Writes pictures, arrays, video files, Y4M and raw frames.
#include "io/frame_writer.hpp"

#include <algorithm>

#include "api/internal.hpp"
#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/views.hpp"
#include "io/encodings.hpp"
#include "io/fields.hpp"
#include "io/frame_formats.hpp"
#include "io/geotiff.hpp"
#include "io/metadata.hpp"
#include "io/replacement.hpp"
#include "io/transfer.hpp"

namespace pf::io {
namespace {

void move_geo(Metadata& metadata, const Mapping& mapping, const Shape& result, bool keeps_values,
              const NoteHandler& note, Losses* losses) {
  std::optional<GeoTags> moved = geo::after(mapping, metadata.geo);
  if (!moved) return drop_geo(metadata, "no affine matrix says where the pixels have gone", note, losses);
  metadata.geo = *std::move(moved);
  geo::set_size(metadata.geo, result.width, result.height);
  if (!keeps_values && metadata.geo.erase(geo::no_data_tag) != 0)
    note("the pipeline changes the samples, so the value for no data is dropped");
}

}  // namespace

FrameWriter::FrameWriter(const WriterSettings& settings, const OutputKind& kind, const FrameReader& reader,
                         std::vector<Target> targets)
    : settings_(settings),
      options_(settings.options),
      reader_(reader),
      targets_(std::move(targets)),
      muxer_(kind.muxer),
      codec_(kind.codec),
      follows_input_(kind.follows_input()) {
  bool writes_y4m = kind.is_y4m || !muxer_.empty() || (follows_input_ && reader.y4m());
  for (const Target& target : targets_) {
    if (target.replaced == nullptr || kind.is_raw) continue;
    const bool is_picture = target.replaced->codec != nullptr;
    if (is_picture && target.replaced->codec->encode == nullptr && muxer_ == "gif") continue;
    if (is_picture ? target.replaced->codec->encode == nullptr
                   : (reader.video_file() != nullptr) == muxer_.empty())
      fail(Error::Kind::file, "{}: its name is not that of its kind of file; name another output",
           target.place.name);
    if (is_picture) muxer_.clear();
    codec_ = is_picture ? &codec_in_place(*target.replaced, kind.codec) : nullptr;
    writes_y4m = !is_picture && (reader.y4m() || kind.is_y4m);
    follows_input_ = false;
  }
  if (writes_y4m) {
    y4m_ = reader.y4m().value_or(Y4mHeader{.shape = {}, .rate = {}, .others = {"Ip", "A1:1"}});
    if (y4m_->rate.empty() || settings.fps) y4m_->rate = y4m_rate(settings.fps.value_or(default_fps));
    if (!muxer_.empty() && y4m_->fps() == 0) y4m_->rate = y4m_rate(default_fps);
  } else if (follows_input_ && has_tags(options_)) {
    refuse("--out-matrix and --out-range describe YUV frames; give --out-format too");
  }
}

const Codec* FrameWriter::codec() const {
  if (!follows_input_ || y4m_) return codec_;
  return reader_.place() ? reader_.decoded().codec : codec_by_extension("generated.png");
}

bool FrameWriter::holds_colors(const ColorPlan& colors, std::span<const Named<Shape>> shapes) const {
  const Codec* const own = codec();
  if (own == nullptr ? !y4m_ : is_array(own)) return true;
  if (options_.strip) return false;
  if (own == nullptr)
    return !muxer_.empty() && muxer_ != "gif" && muxer_ != "apng" &&
           (reader_.video_file() != nullptr || hdr_of(colors.result));
  return std::ranges::all_of(shapes, [&](const Named<Shape>& output) {
    Shape stored = output.value;
    stored.format = without_yuv(stored.format);
    if (!has_full_scale(stored.format) && colors.palette.empty()) return true;
    try {
      stored.format = own->stored_format(stored, [](const std::string&) {});
    } catch (const Error&) {
      return true;  // `plan` throws it, with the file's name.
    }
    return stored.format.channel_count != 0 ||
           io::holds_colors(*own, stored, colors.result, !colors.palette.empty());
  });
}

void FrameWriter::plan(std::vector<Named<Shape>>& shapes, const ColorPlan& colors,
                       const RunOptions& options) {
  colors_ = &colors;
  named_spaces_ = api::color_spaces_of(colors.pipeline, reader_.frame_shape(), options);
  // Frames that join those before them in one array or one video.
  const bool joins = !outputs_.empty() && (planned_codec_ == nullptr || is_array(planned_codec_));
  if (!joins) planned_codec_ = codec();
  mappings_.clear();
  std::vector<Output> outputs;
  for (int i = 0; i < count(shapes); ++i) {
    Shape& shape = shapes[i].value;
    outputs.push_back(planned_codec_ != nullptr ? plan_picture(i, shape, options)
                      : muxer_.empty()          ? plan_frames(i, shape, options)
                                                : plan_video(i, shape, options));
    shape = outputs.back().stored;
    if (joins && shape != outputs_[i].stored) {
      fail(Error::Kind::file,
           "{}: frame {} comes out as {}, and those before it as {}; resize and convert them all alike, or "
           "put {{frame:04}} in -o",
           targets_[i].place.name, reader_.number(), describe(shape), describe(outputs_[i].stored));
    }
  }
  if (!joins) outputs_ = std::move(outputs);
}

FrameWriter::Output FrameWriter::plan_picture(int index, Shape shape, const RunOptions& options) {
  const auto& [place, replaced, say] = targets_[index];
  const Codec& codec = *planned_codec_;
  const Decoded& source = replaced != nullptr ? *replaced : reader_.decoded();
  const bool keeps_all = replaced != nullptr && !options_.strip;
  std::vector<std::string> notes;  // They are not true of a file that is refused.
  const NoteHandler note = [&](const std::string& text) { notes.push_back(text); };

  const Format natural = shape.format = without_yuv(shape.format);
  shape.format = naming(place, [&] { return codec.stored_format(shape, note); });
  // A generator's floats are no depth that the user had.
  if (!reader_.place() && natural.type == SampleType::f32 && natural.channels() % 2 == 1) notes.clear();

  Output output{.stored = shape, .encoding = heeded(codec, options_)};
  Encoding& encoding = output.encoding;
  for (const std::string& text : unheeded(codec, options_)) settings_.note_once(place, text);
  if (replaced != nullptr && encoding.compression.empty() && !replaced->lossless.empty()) {
    encoding.compression = replaced->lossless;
    if (std::exchange(encoding.quality, 0) != 0)
      note("it stays lossless, so --quality does not apply; --compression lossy changes that");
  }

  Losses losses = source.unread;
  if (is_array(&codec)) {
    encoding.source_axes = reader_.decoded().axes;
    encoding.batch_extents = reader_.decoded().batch_extents;
  } else {
    const bool has_own_colors = &source != &reader_.decoded() && !reader_.place();
    Metadata metadata =
        settings_.metadata.of(source, has_own_colors ? color_tags_of(source.metadata) : colors_->result,
                              named_spaces_[index], replaced != nullptr, note);
    if (!colors_->palette.empty()) metadata.palette = colors_->palette;
    exif::Resolution resolution{metadata.dpi_x, metadata.dpi_y};
    if (&source != &reader_.decoded()) {  // Nothing tells where a further input's pixels have gone.
      if (shape.width != source.image.width() || shape.height != source.image.height()) resolution = {};
    } else if (resolution.dpi_x != 0) {
      resolution = resolution_after(mapping_of(index, options), resolution);
    }
    metadata.dpi_x = resolution.dpi_x;
    metadata.dpi_y = resolution.dpi_y;
    if (!natural.labels) metadata.palette.clear();
    if (!metadata.geo.empty()) {
      const Mapping mapping = &source == &reader_.decoded() ? mapping_of(index, options) : std::nullopt;
      const bool keeps_values =
          natural.type == source.image.format().type && api::keeps_values(settings_.pipeline);
      move_geo(metadata, mapping, shape, keeps_values, note, keeps_all ? &losses : nullptr);
    }
    encoding.metadata = metadata_for(codec, shape, std::move(metadata), note, keeps_all ? &losses : nullptr);
    if (keeps_all) encoding.extras = source.extras;
  }
  if (replaced != nullptr) {
    add_format_losses(replaced->image.format(), natural, shape.format, losses);
    check_replaceable(targets_[index], losses);
  }
  std::ranges::for_each(notes, say);
  return output;
}

void FrameWriter::check_replaceable(const Target& target, const Losses& losses) const {
  if (target.replaced->pages > 1) {
    fail(Error::Kind::file,
         "{}: it has {} pages or frames, and its result would keep one; name another output",
         target.place.name, target.replaced->pages);
  }
  if (!losses.empty() && !options_.strip) {
    fail(Error::Kind::file,
         "{}: replacing it would lose {}; name another output, or give --strip to keep the bare picture",
         target.place.name, losses.text());
  }
}

FrameWriter::Output FrameWriter::plan_frames(int index, Shape shape, const RunOptions& options) {
  const Target& target = targets_[index];
  if (target.replaced != nullptr) check_replaceable(target, target.replaced->unread);
  const auto note = [&](const std::string& text) { settings_.note_once(target.place, text); };
  shape.format = y4m_ ? y4m_stored_format(index, shape, options)
                      : frame_format(shape.format, settle_tags(reader_.frame_shape()), options_);
  note(assumption(shape, "--out-"));

  Output output{.stored = shape};
  const Y4mHeader header = moved_header(index, output, options);
  if (y4m_) {
    output.y4m_header = y4m_header(shape, header);
    if (is_unusual_matrix(shape) && options_.matrix == YuvMatrix::unspecified)
      note("other programs will guess another matrix at this size, so tell them; --out-matrix converts it");
  } else if (reader_.y4m()) {
    if (output.swaps_fields)
      note("its top and bottom fields have changed places, which raw frames cannot say");
    if (target.place.path.empty())
      note("--out-format writes raw frames; for Y4M in another format, end the pipeline with to(...)");
  }
  return output;
}

FrameWriter::Output FrameWriter::plan_video(int index, const Shape& shape, const RunOptions& options) {
  const Target& target = targets_[index];
  const VideoInfo* const source = reader_.video_file();
  if (source != nullptr && source->streams.size() > 1 && settings_.fps && muxer_ != "gif")
    refuse("--fps would part the video from its other streams, such as its sound");
  if (!options_.compression.empty())
    settings_.note_once(target.place, "--compression does not apply: a video takes --codec");
  const bool keeps_all = target.replaced != nullptr && !options_.strip;
  const VideoRequest request{
      muxer_,
      options_,
      source,
      reader_.tag().nanoseconds && !settings_.fps,
      options_.keep_metadata || keeps_all,
      settings_.limits_frames,
      reader_.decoded().milliseconds.empty() || settings_.fps ? 0 : reader_.decoded().milliseconds.back()};
  std::optional<ColorTags> colors =
      named_spaces_[index] ? color_tags_of(*named_spaces_[index]) : colors_->result;
  if (source != nullptr && !named_spaces_[index] && colors == color_tags_of(reader_.decoded().metadata))
    colors.reset();

  VideoTrack track = naming(target.place, [&] {
    return video_track(request, {shape, y4m_->rate, y4m_->others}, reader_.frame_shape(), colors,
                       target.note);
  });
  Output output{.stored = track.header.shape};
  track.header.others = moved_header(index, output, options).others;
  if (!outputs_.empty()) return output;  // A later picture of a stream.
  Losses losses;
  output.video = naming(target.place, [&] {
    return std::make_unique<VideoEncoder>(request, std::move(track), reader_.tag().nanoseconds.value_or(0),
                                          losses);
  });
  if (keeps_all && !losses.empty())
    fail(Error::Kind::file, "{}: replacing it would lose {}; name another output", target.place.name,
         losses.text());
  if (!losses.empty())
    target.note(fmt::format("this kind of file cannot hold all of the input, and drops {}", losses.text()));
  return output;
}

Y4mHeader FrameWriter::moved_header(int index, Output& output, const RunOptions& options) {
  if (reader_.has_split_fields()) {
    output.swaps_fields = swaps_fields(mapping_of(index, options));
    output.woven = Image(output.stored);
  }
  Y4mHeader header = y4m_.value_or(Y4mHeader{});
  if (output.swaps_fields) header.swap_fields();
  if (const std::optional<Ratio> aspect = header.oblong_pixels())
    header.set_pixel_aspect(pixel_aspect_after(mapping_of(index, options), *aspect));
  return header;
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
  const Format asked = frame_format(y4m_format(result, input), input, options_);
  const Format held = y4m_format(asked, input);
  if (held.layout != asked.layout || held.order != asked.order || held.type != asked.type)
    refuse("{}: Y4M holds planar YUV or grey, such as yuv420p, and not {}", name, options_.format);
  return held;
}

/// It does unless the pipeline names a matrix, in which case another one for the input changes nothing.
bool FrameWriter::inherits_matrix(int index, const RunOptions& options) const {
  const auto result_from = [&](YuvMatrix matrix) {
    Shape input = reader_.frame_shape();
    input.format.matrix = matrix;
    return colors_->pipeline.output_shapes(input, options)[index].value.format.matrix;
  };
  return result_from(YuvMatrix::bt601) != result_from(YuvMatrix::bt709);
}

Mapping FrameWriter::mapping_of(int index, const RunOptions& options) {
  if (mappings_.empty()) mappings_ = api::source_matrices(colors_->pipeline, reader_.frame_shape(), options);
  return mappings_[index];
}

void FrameWriter::open(bool joins_frames) {
  std::vector<Place> places;
  for (const Target& target : targets_) places.push_back(target.place);
  files_.emplace(places);
  if (!joins_frames || !is_array(planned_codec_)) return;
  for (int i = 0; i < count(outputs_); ++i)
    outputs_[i].batch.emplace(outputs_[i].stored, outputs_[i].encoding.source_axes, is_stream(places[i]));
}

void FrameWriter::commit() {
  for (int i = 0; i < count(outputs_); ++i) {
    if (outputs_[i].batch) files_->write(i, [&](std::FILE* file) { outputs_[i].batch->finish(file); });
    if (outputs_[i].video) naming(targets_[i].place, [&] { outputs_[i].video->finish(); });
  }
  files_->commit();
}

void FrameWriter::append(std::span<const Image> results, const FrameTag& tag) {
  for (int i = 0; i < count(outputs_); ++i)
    files_->write(i, [&](std::FILE* file) { write(outputs_[i], results[i], tag, file); });
  has_begun_ = true;
}

void FrameWriter::write(Output& output, const Image& result, const FrameTag& tag, std::FILE* file) const {
  if (output.batch) return output.batch->append(result, file);
  if (planned_codec_ != nullptr)
    return planned_codec_->encode(result.view().resolved(), output.encoding, file);
  const bool is_pair = output.woven.data() != nullptr;
  if (is_pair) weave_fields(result, output.swaps_fields, output.woven);
  const Image& frame = is_pair ? output.woven : result;
  if (output.video) return output.video->write(frame, settings_.fps ? std::nullopt : tag.nanoseconds, file);
  if (y4m_) {
    if (!has_begun_) put_bytes(file, output.y4m_header);
    put_bytes(file, y4m_frame_header(tag.parameters, output.swaps_fields));
  }
  std::fwrite(frame.data(), 1, frame.bytes(), file);
}

}  // namespace pf::io
