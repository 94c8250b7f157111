// The ops that run GLSL: map, generate and shader.
#include "ops/pixel_code.hpp"

#include <array>
#include <memory>
#include <utility>

#include "base/arithmetic.hpp"
#include "base/budget.hpp"
#include "base/characters.hpp"
#include "base/fail.hpp"
#include "base/strings.hpp"
#include "glsl/glsl.hpp"
#include "ops/device_numbers.hpp"
#include "ops/read_positions.hpp"
#include "ops/text_file.hpp"

namespace pf::ops {
namespace {

using glsl::Base;
using glsl::External;
using glsl::Form;
using Type = Parameter::Type;

constexpr std::size_t max_shader_bytes = std::size_t{4} << 20U;
/// Comments are kept too, so a file counts against the budget by its size.
constexpr std::size_t bytes_a_step = 8;
constexpr double default_frame_rate = 60;

/// A name that the op itself gives to the code.
struct Given {
  std::string_view name;
  glsl::Type type;
  Pixel (*value)(const Extent& size, const Args& args);
};

Pixel floats(const std::vector<Scalar>& numbers) { return {numbers.begin(), numbers.end()}; }

/// The mean time between frames so far.
Scalar frame_time(const Args& args) {
  const Scalar has_run = ir::min(args.number("time"), args.number("frame")) > 0;
  return has_run * args.number("time") / ir::max(args.number("frame"), 1) +
         (1 - has_run) / default_frame_rate;
}

Pixel fragment_position(const Extent& size, const Args&) {
  const Value x = ir::pixel_x() + 0.5F;
  return {x, Value(size.height - 0.5) - ir::pixel_y(), 0.5F, 1.0F};
}

const std::vector<Given>& given_to(Form form) {
  static const std::vector<Given> to_pixel_code{
      {"x", {Base::i32}, [](const Extent&, const Args&) { return Pixel{ir::pixel_x()}; }},
      {"y", {Base::i32}, [](const Extent&, const Args&) { return Pixel{ir::pixel_y()}; }},
      {"size", {Base::f32, 2}, [](const Extent& size, const Args&) {
         return floats({size.width, size.height});
       }}};
  static const std::vector<Given> to_shader{
      {"gl_FragCoord", {Base::f32, 4}, fragment_position},
      {"iResolution",
       {Base::f32, 3},
       [](const Extent& size, const Args&) { return Pixel{size.width, size.height, 1.0F}; }},
      {"iTime", {Base::f32}, [](const Extent&, const Args& args) { return floats(args.numbers("time")); }},
      {"iTimeDelta", {Base::f32}, [](const Extent&, const Args& args) { return floats({frame_time(args)}); }},
      {"iFrameRate",
       {Base::f32},
       [](const Extent&, const Args& args) { return floats({1 / frame_time(args)}); }},
      {"iFrame",
       {Base::i32},
       [](const Extent&, const Args& args) { return Pixel{truncate(Value(args.number("frame")))}; }},
      {"iMouse",
       {Base::f32, 4},
       [](const Extent&, const Args& args) { return floats(args.broadcast("mouse", 4)); }},
      {"iDate",
       {Base::f32, 4},
       [](const Extent&, const Args& args) { return floats({2000, 0, 1, args.number("time")}); }},
      {"iSampleRate", {Base::f32}, [](const Extent&, const Args&) { return Pixel{44100.0F}; }}};
  return form == Form::shader ? to_shader : to_pixel_code;
}

const Given& find_given(Form form, std::string_view name) {
  return *std::ranges::find(given_to(form), name, &Given::name);
}

/// Code that indexes an image of many channels sees them all. Other code runs for each.
bool sees_all_layers(const Picture& image, const External& use) {
  return image.layers() > 1 && use.is_indexed;
}

glsl::Type type_of(const Picture& image, const External& use) {
  if (sees_all_layers(image, use)) return {.base = Base::f32, .length = image.layers()};
  return {Base::f32, image.channels()};
}

/// The pipeline's names shadow those that the op gives.
std::vector<glsl::Type> types_of(const glsl::Unit& unit, Form form, const Names& names) {
  std::vector<glsl::Type> types;
  for (const External& external : externals(unit)) {
    const auto named = names.find(external.name);
    if (named == names.end()) {
      types.push_back(external.is_image ? glsl::Type{} : find_given(form, external.name).type);
      continue;
    }
    const Arg& arg = named->second;
    if (arg.kind == Arg::Kind::list && (arg.numbers.empty() || count(arg.numbers) > glsl::max_scalars)) {
      external.where.fail("{} has {} numbers, but a list in pixel code has 1 to {}", external.name,
                          with_commas(arg.numbers.size()), with_commas(glsl::max_scalars));
    }
    types.push_back(arg.kind == Arg::Kind::list ? glsl::list_type(count(arg.numbers))
                    : arg.kind == Arg::Kind::image
                        ? type_of(arg.picture, external)
                        : glsl::Type{arg.kind == Arg::Kind::flag ? Base::boolean : Base::f32});
  }
  return types;
}

glsl::Known known_to(Form form, const Names& names, bool has_pixel) {
  const auto find = [&names, form, has_pixel](std::string_view name) -> std::optional<External> {
    if (const auto named = names.find(name); named != names.end())
      return External{named->first, named->second.kind == Arg::Kind::image};
    const bool is_pixel = has_pixel && name == glsl::own_pixel;
    if (!is_pixel && std::ranges::count(given_to(form), name, &Given::name) == 0) return std::nullopt;
    return External{std::string(name), is_pixel};
  };
  const auto all = [&names, form, has_pixel] {
    std::vector<std::string_view> list;
    for (const auto& [name, arg] : names) list.push_back(name);
    for (const Given& given : given_to(form)) list.push_back(given.name);
    if (has_pixel) list.push_back(glsl::own_pixel);
    return list;
  };
  return {find, all};
}

std::shared_ptr<const glsl::Unit> read_checked(const Location& start, std::size_t length, Form form,
                                               const Names& names, bool has_pixel) {
  auto unit = glsl::parse(start, length, form, known_to(form, names, has_pixel));
  check(*unit, types_of(*unit, form, names));
  return unit;
}

/// Adds `p`, unless the pipeline has taken that name.
Names with_pixel(Names names, const Picture& in) {
  names.try_emplace(std::string(glsl::own_pixel), Arg{.kind = Arg::Kind::image, .picture = in});
  return names;
}

template <bool has_pixel>
std::shared_ptr<const glsl::Unit> read_inline(const Args& args, const Names& names) {
  const std::string& code = args.text("code");
  const Location& start = args.where("code");
  if (!code.starts_with('{')) return read_checked(start, code.size(), Form::expression, names, has_pixel);
  return read_checked({start.source, start.offset + 1}, code.size() - 2, Form::block, names, has_pixel);
}

std::any read_shader_file(TextFile& file) { return read_code_file(file, "a shader", max_shader_bytes); }

std::shared_ptr<const glsl::Unit> read_shader(const Args& args, const Names&) {
  const auto& source = args.file<std::shared_ptr<const Source>>();
  Budget::spend(Resource::code_steps, source->text.size() / bytes_a_step);
  return read_checked({source}, source->text.size(), Form::shader, {}, false);
}

/// The values of the externals, within one trace.
class Bindings : public glsl::Environment {
 public:
  Bindings(const Args& args, Form form, const Names& names, Extent size, std::vector<Readable> images,
           ir::HostProgram& host)
      : host_(host), args_(args), form_(form), names_(names), size_(size) {
    for (auto next = images.begin(); const External& external : externals(args.code()))
      images_.push_back(external.is_image ? std::optional(std::move(*next++)) : std::nullopt);
  }

  Pixel value(int external) override {
    const std::string& name = externals(args_.code())[external].name;
    const auto named = names_.find(name);
    if (named == names_.end()) return find_given(form_, name).value(size_, args_);
    if (const auto& image = images_[external]) return image->layers.empty() ? image->channels : image->layers;
    const Pixel numbers = floats(named->second.numbers);
    return named->second.kind == Arg::Kind::flag ? Pixel{numbers[0] > 0.0F} : numbers;
  }

  Pixel at(int image, Value dx, Value dy) override {
    reads_.add(images_[image]->picture, dx, dy, true);
    return bordered(image).at(dx, dy);
  }

  Pixel sample(int image, Value x, Value y) override {
    check_sampled_extent(extent_of(images_[image]->picture), args_);
    reads_.add(images_[image]->picture, x, y, false);
    return bordered(image).sample(x, y);
  }

  Pixel size(int image) override {
    const Extent extent = extent_of(images_[image]->picture);
    return {extent.width, extent.height};
  }

  std::array<Value, 2> random_words() override {
    int layers = 1;  // For each of which the code runs.
    for (const std::optional<Readable>& image : images_) {
      if (image && image->layers.empty()) layers = std::max(layers, image->picture.layers());
    }
    return draw_for_pixel(host_, layers);
  }

  /// Once the code has been traced: see Picture::trail. Code that reads no other pixel moves none.
  Trail trail() {
    for (int i = 0; i < count(images_); ++i) {
      if (images_[i] && externals(args_.code())[i].is_value) reads_.add(images_[i]->picture, 0, 0, true);
    }
    return reads_.trail(size_);
  }

 private:
  const Readable& bordered(int external) {
    Readable& image = *images_[external];
    if (!image.outside && args_.has("border")) image.outside = outside_of(image.picture, args_);
    return image;
  }

  ir::HostProgram& host_;
  const Args& args_;
  Form form_;
  const Names& names_;
  Extent size_;
  std::vector<std::optional<Readable>> images_;  // For each external.
  ReadPositions reads_;
};

/// The one pixel of an image, everywhere.
Picture spread(const Picture& pixel, const Extent& size) {
  const std::vector<Scalar> numbers = numbers_of(*pixel.graph, pixel.node);
  return {pixel.graph,
          pixel.graph->map({}, size.width, size.height, [&](const Pixel&) { return floats(numbers); }),
          pixel.format};
}

void check_image(const External& use, const Picture& image, const Extent& size) {
  check_has_floats(image, use.name, use.where);
  const Extent own = extent_of(image);
  if (use.is_value && differ(own, size)) {
    use.where.fail("the image is {}x{}, but {} is {}x{}; resize it, or read it with at or sample",
                   size.width.pin(), size.height.pin(), use.name, own.width.pin(), own.height.pin());
  }
}

Picture run_code(const Picture& like, const Extent& size, const Args& args, Form form, const Names& names) {
  const glsl::Unit& unit = args.code();
  std::vector<Drawn> images;
  for (const External& external : externals(unit)) {
    if (!external.is_image) continue;
    Picture image = names.at(external.name).picture;
    if (external.is_value && differ(extent_of(image), size) && !differ(extent_of(image), {1, 1}))
      image = spread(image, size);
    check_image(external, image, size);
    images.push_back({image, sees_all_layers(image, external)});
  }
  Trail trail;
  Picture out = draw(like, size, images, args.where(), [&](std::vector<Readable> readable) {
    Bindings bindings(args, form, names, size, std::move(readable), like.graph->host());
    Pixel pixel = trace(unit, types_of(unit, form, names), bindings);
    trail = bindings.trail();
    return pixel;
  });
  out.trail = trail;
  return out;
}

template <Form form>
Picture run_generator(const Picture& in, const Args& args) {
  return run_code({in.graph, -1, Format::rgbf32}, {args.number("w"), args.number("h")}, args, form,
                  args.names());
}

Parameter code_border() {
  return optional_border("what lies beyond the edge; by default, reflect101 for at and 0 for sample");
}

Op map_op() {
  return {
      .name = "map",
      .doc =
          "Runs your own code, a subset of GLSL, on each pixel. Write map(1 - p), or map { ...; return p; }. "
          "p is the pixel, x and y are its position and size is the image's; params and named images are in "
          "scope too. The type that is returned sets the number of channels. pixel-code.md has the language.",
      .args = {{.name = "code", .type = Type::code, .doc = "an expression, or statements in braces"},
               code_border(),
               fill_parameter()},
      .check = check_fill,
      .read_code = read_inline<true>,
      .build = [](const Picture& in, const Args& args) {
        return run_code(in, extent_of(in), args, Form::block, with_pixel(args.names(), in));
      }};
}

Op generate_op() {
  return {.name = "generate",
          .doc =
              "Draws an f32 image with your own code. It is map without a pixel p, as in "
              "generate(640, 480) { return vec3(vec2(x, y) / size, 0); }.",
          .args = {side_parameter("w", "the width"),
                   side_parameter("h", "the height"),
                   {.name = "code", .type = Type::code, .doc = "statements in braces"},
                   code_border(),
                   fill_parameter()},
          .takes = Takes::nothing,
          .check = check_fill,
          .read_code = read_inline<false>,
          .build = run_generator<Form::block>};
}

Op shader_op() {
  return {.name = "shader",
          .doc =
              "Runs a single-pass Shadertoy shader, and gives f32 RGB. Unless told otherwise, it follows the "
              "params time, frame and mouse, and declares those that the pipeline lacks. The file is read "
              "once, when the pipeline is made.",
          .args = {{.name = "file", .type = Type::text, .doc = "the path, in quotes"},
                   side_parameter("w", "the width"),
                   side_parameter("h", "the height"),
                   {.name = "time", .doc = "iTime, in seconds", .fallback = "time", .declares = "0"},
                   {.name = "frame", .doc = "iFrame", .fallback = "frame", .declares = "0"},
                   {.name = "mouse",
                    .type = Type::numbers,
                    .doc = "iMouse",
                    .fallback = "mouse",
                    .declares = "[0, 0, 0, 0]"}},
          .takes = Takes::nothing,
          .check = [](const Args& args) { static_cast<void>(args.broadcast("mouse", 4)); },
          .file = {"the shader", read_shader_file},
          .read_code = read_shader,
          .build = run_generator<Form::shader>};
}

}  // namespace

std::vector<Op> pixel_code_ops() { return {map_op(), generate_op(), shader_op(), cuda_function_op()}; }

}  // namespace pf::ops
