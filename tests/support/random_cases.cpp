// Draws random cases and compares their results.
#include "support/random_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "base/arithmetic.hpp"
#include "base/formats.hpp"
#include "base/slabs.hpp"
#include "base/views.hpp"
#include "base/yuv_names.hpp"
#include "support/dice.hpp"

namespace pf::test {
namespace {

Format random_yuv(Dice& dice) {
  Format format = Format::parse(yuv_names.at(dice.between(0, count(yuv_names) - 1)));
  if (dice.one_in(2)) {
    format.matrix = static_cast<YuvMatrix>(dice.between(0, 3));
    format.range = static_cast<YuvRange>(dice.between(0, 2));
    format.siting = static_cast<ChromaSiting>(dice.between(0, 3));
  }
  if (dice.one_in(3)) format.chroma = ChromaFilter::nearest;
  return format;
}

Format random_format(Dice& dice, bool color) {
  if (color && dice.one_in(4)) return random_yuv(dice);
  if (color && dice.one_in(14)) {
    return dice.pick({Format::from_masks(0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000),
                      Format::from_masks(0xF800, 0x7E0, 0x1F)});
  }
  using enum SampleType;
  Format format{.type = dice.pick({u8, u8, u8, u8, u16, u16, f16, bf16, f32, f32, f32, i32})};
  format.order = color ? dice.pick({"rgb", "rgb", "bgr", "gbr", "rgba", "bgra", "argb", "bgrx"})
                       : dice.pick({"y", "y", "y", "ya", "ay"});
  if (dice.one_in(4)) format.layout = Layout::planar;
  if (format.type != i32 && dice.one_in(4)) format.alpha = dice.pick({Alpha::premultiplied, Alpha::none});
  if (format.type == u16) format.bits = dice.pick({0, 0, 10, 12, 14});
  return format;
}

/// Without a straight alpha, which would make fractions of the colours.
Format random_byte_format(Dice& dice) {
  Format format{.order = dice.pick({"y", "y", "ya", "rgb", "rgb", "bgr", "rgba", "bgrx"})};
  if (has_alpha(format)) format.alpha = Alpha::none;
  if (dice.one_in(5)) format.layout = Layout::planar;
  return format;
}

/// Mostly like its input, and always coarse enough for fixed point.
Format random_byte_output(Dice& dice, Format format) {
  if (dice.one_in(4)) format.layout = dice.pick({Layout::planar, Layout::interleaved});
  if (dice.one_in(4)) format.type = dice.pick({SampleType::f16, SampleType::bf16});
  return format;
}

std::string random_taps(Dice& dice) {
  const int size = dice.pick({1, 2, 3, 3, 4, 5, 5, 5, 7, 9, 12, 19, 70});
  if (dice.one_in(4)) return dice.list(size, -1, 1);
  return fmt::format("{0} / sum({0})", dice.list(size, 0.1, 1));
}

/// A stage that suits an image of this format.
std::string random_stage(Dice& dice, const Shape& shape) {
  const Format& format = shape.format;
  if (format.type == SampleType::i32) {
    return dice.pick({"invert(max=255)", "invert(max=-2147483648)", "clamp(-70000, 70000)", "swizzle(bg1)",
                      "to(f32)", "to(f32)", "to(u8)", "to(bf16)"});
  }
  switch (dice.between(0, 19)) {
    case 0:
    case 1:
      return format.channels() < 3 ? "swizzle(yyy)"
                                   : fmt::format("matrix({})", dice.list(dice.pick({9, 12}), -0.7, 1.2));
    case 2: return dice.pick({"gray", "gray(bt709)"});
    case 3: return dice.pick({"invert", "invert(0.8)"});
    case 4: return dice.pick({"clamp", "clamp", "clamp(0.1, 0.8)"});
    case 5: return dice.pick({"gamma(2.2)", "clamp | gamma(2.2)", "gamma(0.3)", "gamma(40)"});
    case 6:
      return dice.pick(
          {"normalize(0.45, 0.225)", "swizzle(bgr)", "swizzle(g0r1)", "swizzle(g)", "swizzle(rb)"});
    case 7:
      return dice.pick({"to(u8)", "to(u16, bits=10)", "to(f16)", "to(bf16)", "to(i32)",
                        "to(f32, scale=false)", "to(planar)", "to(nv12)", "to(yuv420p10, bt2020)"});
    case 8:
    case 9:
    case 10: return random_resize(dice, shape);
    case 11:
    case 12: return random_geometry(dice, shape);
    case 13:
    case 14: return random_stencil(dice, shape);
    case 15: return random_tone(dice, shape);
    default: return random_filter(dice);
  }
}

/// Mostly near [0, 1], with some of everything that devices are apt to disagree on.
float random_float(Dice& dice, int rarity) {
  using Limits = std::numeric_limits<float>;
  if (!dice.one_in(rarity)) return static_cast<float>(dice.real(-0.2, 1.2) + dice.real(0, 1e-3));
  if (dice.one_in(2)) return std::bit_cast<float>(dice.bits());
  return dice.pick({0.0F, -0.0F, 1.0F, 0.5F, 2.5F, 65520.0F, 3e-8F, 0x1p31F, -0x1p31F, Limits::infinity(),
                    -Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min(), Limits::min() / 3,
                    Limits::max()});
}

void fill_samples(const View& view, Dice& dice) {
  const int rarity = dice.pick({8, 200, 1'000'000});
  const int bytes = sample_bytes(view.format);
  const auto any_bits = [&] {
    const std::uint64_t high = dice.bits();
    return high << 32U | dice.bits();
  };
  const auto random_sample = [&]() -> std::uint64_t {
    if (view.format.layout == Layout::packed || view.format.high_bits) return dice.bits();
    switch (view.format.type) {
      case SampleType::f64:
        return dice.one_in(rarity) ? any_bits()
                                   : std::bit_cast<std::uint64_t>(random_float(dice, rarity) / 1.1);
      case SampleType::i64: return dice.one_in(rarity) ? any_bits() : dice.between(-50, 70'000);
      case SampleType::boolean: return dice.between(0, 1);
      case SampleType::i8:
      case SampleType::i16:
      case SampleType::u32: return dice.bits();
      case SampleType::f32: return std::bit_cast<std::uint32_t>(random_float(dice, rarity));
      case SampleType::bf16: return std::bit_cast<std::uint32_t>(random_float(dice, rarity)) >> 16U;
      case SampleType::f16: return dice.one_in(rarity) ? dice.bits() : dice.between(0x2800, 0x3C80);
      case SampleType::i32: return dice.one_in(rarity) ? dice.bits() : dice.between(-50, 300);
      default: return dice.one_in(rarity) ? dice.bits() : dice.between(0, (1 << bit_depth(view.format)) - 1);
    }
  };
  for_each_slab(view, view, [&](const Slab& slab) {
    for (std::ptrdiff_t y = 0; y < slab.rows; ++y) {
      for (std::ptrdiff_t at = 0; at < slab.row_bytes; at += bytes) {
        const std::uint64_t sample = random_sample();
        std::memcpy(slab.to + y * slab.to_pitch + at, &sample, bytes);
      }
    }
  });
}

View unplaced(const Shape& shape) {
  return {.width = shape.width, .height = shape.height, .format = shape.format, .batch = shape.batch};
}

/// Lengths with random padding, or with none.
struct Padding {
  Dice& dice;
  int alignment;
  bool dense;

  std::ptrdiff_t operator()(std::ptrdiff_t bytes) const {
    return dense ? bytes : round_up(bytes + dice.between(0, 19), alignment);
  }
  [[nodiscard]] bool turns_over() const { return !dense && dice.one_in(8); }
};

Canvas lay_out(const Shape& shape, std::ptrdiff_t start, const Padding& padded) {
  const std::ptrdiff_t row = plane_of(unplaced(shape).resolved(), 0).row_bytes;
  const std::ptrdiff_t pitch = padded(row);
  const std::ptrdiff_t plane = padded(pitch * shape.height);
  const std::ptrdiff_t image = padded(plane * shape.format.planes());
  const std::ptrdiff_t last_row = pitch * (shape.height - 1);
  const bool upside_down = padded.turns_over();
  View layout = unplaced(shape);
  layout.pitch = upside_down ? -pitch : pitch;
  layout.plane_stride = plane;
  layout.batch_stride = image;
  const std::ptrdiff_t end =
      start + image * (shape.batch - 1) + plane * (shape.format.planes() - 1) + last_row + row;
  return {std::vector<std::byte>(end), upside_down ? start + last_row : start, layout};
}

/// YUV as a decoder leaves it: the planes follow each other, perhaps after rows of padding.
Canvas lay_out_in_turn(const Shape& shape, std::ptrdiff_t start, const Padding& padded) {
  View layout = unplaced(shape);
  layout.pitch = padded(layout.resolved().pitch);
  layout.plane_stride = layout.pitch * (shape.height + (padded.dense ? 0 : padded.dice.between(0, 3)));
  layout.batch_stride = padded(layout.resolved().batch_stride);
  layout = layout.resolved();
  const PlaneRows last = plane_of(layout, shape.format.planes() - 1);
  const std::ptrdiff_t end = start + std::bit_cast<std::ptrdiff_t>(last.data) +
                             last.batch_stride * (shape.batch - 1) + last.pitch * (last.rows - 1) +
                             last.row_bytes;
  return {std::vector<std::byte>(end), start, layout};
}

/// YUV whose planes each have strides of their own, and lie in reverse order.
Canvas lay_out_apart(const Shape& shape, std::ptrdiff_t start, const Padding& padded) {
  Canvas canvas{.bytes = {},
                .layout = unplaced(shape),
                .chroma_origins = std::vector<std::ptrdiff_t>(shape.format.planes() - 1)};
  for (int p = shape.format.planes() - 1; p >= 0; --p) {
    const PlaneRows dense = plane_of(unplaced(shape).resolved(), p);
    const std::ptrdiff_t pitch = padded(dense.row_bytes);
    const std::ptrdiff_t image = padded(pitch * dense.rows);
    const std::ptrdiff_t last_row = pitch * (dense.rows - 1);
    const bool upside_down = padded.turns_over();
    const auto set_strides = [&](auto& plane) {
      plane.pitch = upside_down ? -pitch : pitch;
      plane.batch_stride = image;
    };
    p == 0 ? set_strides(canvas.layout) : set_strides(p == 1 ? canvas.layout.plane1 : canvas.layout.plane2);
    (p == 0 ? canvas.origin : canvas.chroma_origins[p - 1]) = upside_down ? start + last_row : start;
    canvas.bytes.resize(start + image * (shape.batch - 1) + last_row + dense.row_bytes);
    start = padded(count(canvas.bytes));
  }
  return canvas;
}

/// The output's block after a run on copies of the case's blocks.
Image result_of(const Case& run, Memory input, Memory output, RunOptions options) {
  const auto copy = [&](const Canvas& canvas, Memory memory) {
    const ConstView bytes{canvas.bytes.data(), count(canvas.bytes), 1, {}, Format::gray8};
    if (memory != Memory::pinned)
      return Image::copy_of(bytes, memory == Memory::gpu ? Device::cuda() : Device::cpu());
    Image pinned = Image::pinned(bytes.shape());
    std::ranges::copy(canvas.bytes, static_cast<std::byte*>(pinned.data()));
    return pinned;
  };
  Image source = run.input.bytes.empty() ? Image() : copy(run.input, input);
  Image target = run.in_place ? source : copy(run.output, output);
  const View from = run.input.bytes.empty() ? View{} : placed(run.input, source.data(), source.device());
  options.seed = 7;
  Pipeline::parse(run.text).run(from, placed(run.output, target.data(), target.device()), options);
  return target.to(Device::cpu());
}

std::string describe(const Canvas& canvas) {
  return fmt::format("{} at {} with pitch {}{}", pf::describe(canvas.layout.shape()), canvas.origin,
                     std::ptrdiff_t{canvas.layout.pitch},
                     canvas.chroma_origins.empty() ? "" : ", planes apart");
}

}  // namespace

std::string random_filter(Dice& dice) {
  std::string border = dice.pick(
      {"reflect101", "reflect101", "replicate", "reflect", "wrap", "constant", "constant, fill=0.3"});
  if (dice.one_in(3)) return fmt::format("pyrdown(border={})", border);
  const std::string axis = dice.pick({"", "", "", "x=", "y=", "x=[0.25, 0.5, 0.25], y="});
  const std::string step = dice.pick({"1", "1", "1", "2", "[2, 1]", "[1, 2]", "3", "[4, 3]", "[7, 5]"});
  return fmt::format("separable({}{}, step={}, border={})", axis,
                     dice.one_in(6) ? dice.pick({"[0, 1, 0]", "[0.5, 0, 0.5]", "[0, 0]",
                                                 "[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, 0]"})
                                    : random_taps(dice),
                     step, border);
}

View placed(const Canvas& canvas, void* block, Device device) {
  View view = canvas.layout;
  view.data = static_cast<std::byte*>(block) + canvas.origin;
  for (int p = 0; p < count(canvas.chroma_origins); ++p) {
    (p == 0 ? view.plane1 : view.plane2).data = static_cast<std::byte*>(block) + canvas.chroma_origins[p];
  }
  view.device = device;
  return view;
}

Canvas random_canvas(const Shape& shape, std::mt19937& random, int alignment) {
  Dice dice(random);
  if (alignment == 0) alignment = dice.pick({1, 1, 2, 4, 16, 16, 16});
  const Padding padded{dice, alignment, dice.one_in(3)};
  const std::ptrdiff_t start = std::ptrdiff_t{alignment} * dice.between(0, 15);
  const bool has_chroma_planes = shape.format.is_yuv() && shape.format.planes() > 1;
  Canvas canvas =
      (has_chroma_planes ? dice.pick({lay_out_in_turn, lay_out_apart}) : lay_out)(shape, start, padded);
  for (std::byte& guard : canvas.bytes) guard = static_cast<std::byte>(dice.bits());
  fill_samples(placed(canvas, canvas.bytes.data(), {}), dice);
  return canvas;
}

Case random_case(std::uint32_t seed, int largest) {
  std::mt19937 random(seed);
  Dice dice(random);
  const auto side = [&](int most) { return dice.between(1, dice.pick({3, 12, most / 4, most, most})); };
  // Even sizes have a path of their own into YUV.
  const int multiple = largest > 1 && dice.one_in(4) ? 2 : 1;
  const auto rounded = [&](int size) { return std::max(size / multiple, 1) * multiple; };
  const int width = rounded(side(largest));
  const int height = rounded(side(std::min(largest, 40 * largest / width)));
  const bool generates = dice.one_in(12);
  // Few pipelines of the other kind keep to bytes throughout.
  const bool keeps_bytes = !generates && dice.one_in(3);
  const Format format = keeps_bytes ? random_byte_format(dice) : random_format(dice, !dice.one_in(3));
  const Shape input = generates ? Shape{} : Shape{width, height, format, dice.pick({1, 1, 1, 2, 3})};

  Case run{
      .text = generates ? fmt::format("testcard({}, {})", width, height) : "in", .input = {}, .output = {}};
  Shape output = Pipeline::parse(run.text).output_shape(input);
  for (int stages = keeps_bytes ? dice.pick({1, 1, 2, 3}) : dice.between(0, 4); stages > 0; --stages) {
    run.text += " | " + (keeps_bytes ? random_byte_stage : random_stage)(dice, output);
    output = Pipeline::parse(run.text).output_shape(input);
  }
  if (keeps_bytes) {
    output.format = random_byte_output(dice, output.format);
  } else if (const Format other = random_format(dice, output.format.channels() >= 3 || dice.one_in(4));
             dice.one_in(2) && other.type != SampleType::i32 && output.format.type != SampleType::i32) {
    output.format = other;
  }

  if (!generates) run.input = random_canvas(input, random);
  run.in_place = output == input && dice.one_in(2);
  run.output = run.in_place ? run.input : random_canvas(output, random);
  return run;
}

Case make_case(const std::string& text, const Shape& input, const Format& output, int alignment) {
  std::mt19937 random(input.width * 31 + input.height);
  Shape result = Pipeline::parse(text).output_shape(input);
  result.format = output;
  return {text, input.width == 0 ? Canvas{} : random_canvas(input, random, alignment),
          random_canvas(result, random, alignment)};
}

testing::AssertionResult equals_reference(const Case& run, Device device, int threads) {
  const Memory memory = on_gpu(device) ? Memory::gpu : Memory::pageable;
  return equals_reference(run, memory, memory, {.device = device, .threads = threads});
}

testing::AssertionResult equals_reference(const Case& run, Memory input, Memory output,
                                          const RunOptions& options) {
  const Image expected = result_of(run, Memory::pageable, Memory::pageable,
                                   {.device = Device::reference(), .region = options.region});
  const Image actual = result_of(run, input, output, options);
  const std::span wanted(static_cast<const std::uint8_t*>(expected.data()), expected.bytes());
  const std::span got(static_cast<const std::uint8_t*>(actual.data()), actual.bytes());
  const auto [want, have] = std::ranges::mismatch(wanted, got);
  if (want == wanted.end()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << fmt::format(
             "byte {} is {:#04x} on {}, but {:#04x} on the reference\n  {}\n  from {}\n  to {}{}",
             want - wanted.begin(), *have, options.device->name(), *want, run.text, describe(run.input),
             describe(run.output), run.in_place ? ", in place" : "");
}

}  // namespace pf::test
