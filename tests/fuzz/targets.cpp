// Each target parses its bytes, uses the result as the product would, and checks what has to hold for any.
#include "fuzz/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <string>

#include "base/fail.hpp"
#include "cuda/driver/disk_cache.hpp"
#include "cuda/launch/tuning.hpp"
#include "io/exif.hpp"
#include "io/jpeg_outline.hpp"
#include "io/metadata.hpp"
#include "io/photoshop.hpp"
#include "io/sequence.hpp"
#include "io/transfer.hpp"
#include "io/xmp.hpp"
#include "io/y4m.hpp"
#include "ops/cube.hpp"
#include "pixfuse/pixfuse.hpp"
#include "support/scratch_file.hpp"

namespace pf::fuzz {
namespace {

constexpr std::uint64_t max_pixels = 1 << 18;
constexpr std::size_t max_bytes_moved = 20'000;

void require(bool condition) {
  if (!condition) fail(Error::Kind::file, "not for this target");
}

/// Does what has no right to refuse.
void insist(const auto& work) {
  try {
    work();
  } catch (const Error& error) {
    internal_error(error.what());
  }
}

File stream_of(std::string_view bytes) {
  require(!bytes.empty());
  return File(fmemopen(const_cast<char*>(bytes.data()), bytes.size(), "rb"));
}

const Image& tiny_image() {
  static const Image image = (testcard(7, 5) | Pipeline::parse("to(u8)"))();
  return image;
}

bool is_cheap(const std::string& plan) {
  const std::size_t end = plan.find(" bytes moved");
  const std::size_t start = plan.rfind(' ', end - 1);
  std::string digits = plan.substr(start, end - start);
  std::erase(digits, ',');
  return std::stod(digits) <= max_bytes_moved;
}

/// Plans for the CPU and for a GPU and, if the images are small, holds the CPU to the reference.
void exercise(const Pipeline& pipeline) {
  RunOptions options{.threads = 1, .max_steps = 64};
  const ConstView input = pipeline.takes_input() ? tiny_image().view() : ConstView{};
  for (const std::string& name : pipeline.input_names()) options.inputs.push_back({name, tiny_image()});
  const Shape shape = pipeline.output_shape(input.shape(), options);
  const View output{.width = shape.width, .height = shape.height, .format = shape.format};
  if (!is_cheap(pipeline.explain(input, output, options))) return;
  static_cast<void>(pipeline.cuda_source(input, output, options));

  const Image result = pipeline(input, options);
  options.device = Device::reference();
  insist([&] {
    ensure(std::memcmp(result.data(), pipeline(input, options).data(), result.bytes()) == 0,
           "the CPU and the reference differ");
  });
}

void pipeline_text(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const char* reads_a_file : {"lut", "shader"}) require(lower.find(reads_a_file) == std::string::npos);

  exercise(Pipeline::parse(text));
}

/// The body of a block, or a whole shader.
void pixel_code(std::string_view code) {
  if (code.find("mainImage") == std::string_view::npos)
    return pipeline_text(fmt::format("map {{{}\n}}", code));
  const test::ScratchFile file("fuzz.glsl", code);
  exercise(Pipeline::parse(fmt::format("shader(\"{}\", 5, 3)", file.path())));
}

void cube(std::string_view text) {
  const auto [curves, lattice] = ops::parse_cube(text, "input");
  ensure(std::ssize(curves.entries) == curves.size &&
             std::ssize(lattice.entries) == std::int64_t{lattice.size} * lattice.size * lattice.size,
         "a table has not the size that it gives");
  if (text.size() % 16 != 0) return;  // A run takes as long as a hundred parses.
  const test::ScratchFile file("fuzz.cube", text);
  exercise(Pipeline::parse(fmt::format("lut(\"{}\")", file.path())));
}

void ignore_note(const std::string& /*note*/) {}

const io::Decoding decoding{.options = {.on_note = ignore_note, .max_pixels = max_pixels}};

/// Also writes the file's metadata, beside a tiny picture, into a file of its kind and into a JPEG.
void picture(std::string_view bytes) {
  const io::Decoded file = io::load({.path = {}, .name = "input"}, stream_of(bytes).get(), decoding);
  ensure(std::int64_t{file.image.width()} * file.image.height() <= std::int64_t{max_pixels},
         "a picture is over the limit");
  for (const io::Codec* codec : {file.codec, io::codec_by_extension("a.jpg")}) {
    if (!codec->holds_icc) continue;
    const io::Encoding encoding{
        .metadata = io::metadata_for(*codec, tiny_image().shape(), file.metadata, ignore_note),
        .extras = codec == file.codec ? file.extras : io::Extras{}};
    codec->encode(tiny_image().view().resolved(), encoding, File(std::fopen("/dev/null", "wbe")).get());
  }
}

void stream(std::string_view bytes) {
  const File file = stream_of(bytes);
  io::PictureStream pictures(file.get(), {});
  do {
    pictures.next(decoding);
  } while (pictures.has_next());
}

void xmp(std::string_view packet) {
  io::xmp::for_picture(io::xmp::made_upright(packet), 70'000, 3, {300, 300});
}

void photoshop(std::string_view resources) {
  io::Decoded first, second;
  io::photoshop::read_resources(resources, first);
  io::photoshop::read_resources(
      io::photoshop::resources_of({.metadata = first.metadata, .extras = first.extras}), second);
  ensure(second.unread.empty() && second.metadata.iptc == first.metadata.iptc &&
             second.extras.photoshop == first.extras.photoshop,
         "resources change each time they are written");
  require(first.unread.empty());
  io::photoshop::iptc_without_preview(first.metadata.iptc);
}

template <char first_byte>
void picture_starting_with(std::string_view bytes) {
  require(bytes.starts_with(first_byte));
  picture(bytes);
}

/// A header's outline has to be true of the picture, and a run that skips blocks has to fare as decoding
/// does.
void jpeg(std::string_view bytes) {
  const auto ignore = [](const std::string&) {};
  const ReadOptions as_stored{.on_note = ignore, .orient = false, .max_pixels = max_pixels};
  const std::optional<io::jpeg::Outline> outline = io::jpeg::read_outline(bytes, {as_stored});
  require(outline.has_value());
  if (outline->scan) validate(outline->scan->shape);

  static const Pipeline corner = Pipeline::parse("crop(0, 0, 1, 1)");
  bool has_run = true;
  const auto refuse = [&](int, const Error&) { has_run = false; };
  Image pixel(1, 1, outline->shape.format);
  insist([&] {
    corner.run(EncodedList({{.bytes = bytes}}, {ignore, false, max_pixels, refuse}), pixel, {.threads = 1});
  });
  try {
    const Image whole = decode(bytes, as_stored);
    ensure(has_run && whole.shape() == outline->shape &&
               std::memcmp(whole.data(), pixel.data(), pixel.bytes()) == 0,
           "a run on a file differs from its picture");
  } catch (const Error&) {
    ensure(!has_run, "skipping blocks has hidden damage");
    throw;
  }
}

void y4m(std::string_view bytes) {
  const File file = stream_of(bytes);
  io::Y4mHeader header = io::read_y4m_header(file.get());
  ensure(header.fps() >= 0, "a frame rate is negative");
  if (header.rate.empty()) header.rate = io::y4m_rate(25);
  header.swap_fields();
  if (const std::optional<io::Ratio> aspect = header.oblong_pixels())
    header.set_pixel_aspect(io::pixel_aspect_after(scaling(3, 7), *aspect));
  const std::string written = io::y4m_header(header.shape, header);
  insist([&] {
    const io::Y4mHeader again = io::read_y4m_header(stream_of(written).get());
    ensure(io::y4m_header(again.shape, again) == written, "a header changes each time it is written");
  });
  const std::optional<std::string> parameters = io::read_y4m_frame_header(file.get());
  require(parameters.has_value());
  const std::string swapped = io::y4m_frame_header(*parameters, true);
  ensure(header.is_interlaced(swapped) == header.is_interlaced(*parameters),
         "a frame's interlacing has changed");
}

void exif(std::string_view data) {
  const int orientation = io::exif::orientation(data);
  ensure(orientation >= 1 && orientation <= 8, "an orientation is out of range");
  const std::string upright = io::exif::made_upright(data);
  ensure(io::exif::orientation(upright) == 1, "an orientation has stayed");
  static_cast<void>(
      io::exif::resolution(io::exif::for_picture(upright, 70'000, 3, io::exif::resolution(data))));
}

/// The bytes stand for an entry's file and, since no fuzzer would guess a checksum, for a tuning in one.
void cache(std::string_view bytes) {
  const std::string_view key = bytes.substr(0, bytes.size() / 2);
  const std::string file = cuda::format_entry({key, bytes});
  const auto entry = cuda::parse_entry(file);
  ensure(entry && entry->key == key && entry->value == bytes, "an entry has changed");

  const cuda::Tuning tuning = cuda::tuning_from(cuda::parse_numbers(bytes));
  ensure(cuda::tuning_from(cuda::to_numbers(tuning)) == tuning, "a tuning has changed");
  require(cuda::parse_entry(bytes) || tuning != cuda::Tuning{});
}

void cuda_source(std::string_view bytes) {
  static_cast<void>(cuda_function(bytes, "f", {1, 2}).output_shape({2, 2, Format::rgb24}));
}

}  // namespace

bool Target::accepts(std::string_view bytes) const {
  try {
    parse(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::span<const Target> targets() {
  static constexpr std::array all{Target{"pipeline", pipeline_text},
                                  Target{"pixel_code", pixel_code},
                                  Target{"cube", cube},
                                  Target{"npy", picture_starting_with<'\x93'>},
                                  Target{"pnm", picture_starting_with<'P'>},
                                  Target{"bmp", picture_starting_with<'B'>},
                                  Target{"gif", picture_starting_with<'G'>},
                                  Target{"picture", picture},
                                  Target{"jpeg", jpeg},
                                  Target{"stream", stream},
                                  Target{"y4m", y4m},
                                  Target{"xmp", xmp},
                                  Target{"photoshop", photoshop},
                                  Target{"exif", exif},
                                  Target{"cuda", cuda_source},
                                  Target{"cache", cache}};
  return all;
}

}  // namespace pf::fuzz
