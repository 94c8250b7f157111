// The op that calls a __device__ function of the user's on each pixel.
#include <algorithm>
#include <bit>

#include "base/arithmetic.hpp"
#include "ops/cuda_source.hpp"
#include "ops/op.hpp"
#include "ops/sampling.hpp"

namespace pf::ops {
namespace {

using Type = ir::DeviceFunction::Type;
using Form = Type::Form;

constexpr std::size_t max_source_bytes = 1 << 20;

std::any read_source(TextFile& file) { return read_code_file(file, "CUDA source", max_source_bytes); }

/// 0 for floats.
int full_scale_of(const Type& pixel) {
  return pixel.kind() == ir::Kind::f32 ? 0 : (pixel.scalar == "uchar" ? UINT8_MAX : UINT16_MAX);
}

/// The values of a parameter that pixfuse fills in, inside a trace. Null for any other.
using Given = Pixel (*)(const Extent& size);

Given given_for(const Type& type, std::string_view name) {
  if ((type.scalar != "int" && type.scalar != "uint") || type.form == Form::array) return nullptr;
  if (type.values == 2 && name == "position") {
    return [](const Extent&) { return Pixel{ir::pixel_x(), ir::pixel_y()}; };
  }
  if (type.values != 1) return nullptr;
  if (name == "x") return [](const Extent&) { return Pixel{ir::pixel_x()}; };
  if (name == "y") return [](const Extent&) { return Pixel{ir::pixel_y()}; };
  if (name == "width") return [](const Extent& size) { return Pixel{whole(size.width)}; };
  if (name == "height") return [](const Extent& size) { return Pixel{whole(size.height)}; };
  return nullptr;
}

/// An array without a length takes the numbers that the other parameters leave.
Declaration checked_declaration(const Args& args) {
  Declaration found =
      find_function(args.file<std::shared_ptr<const Source>>(), args.text("name"), args.where("name"));
  ir::DeviceFunction& function = found.function;
  function.file = args.text("file");
  for (const Type& pixel : {function.parameters[0], function.result}) {
    if (pixel.form == Form::array || pixel.scalar.ends_with("int") || pixel.scalar == "bool")
      found.where.fail("a pixel is a float, a uchar, a ushort or a vector of one, such as float3 or uchar4");
  }
  const int given = args.has("args") ? count(args.numbers("args")) : 0;
  int wanted = 0;
  Type* open_array = nullptr;
  std::string names;
  for (int i = 1; i < count(function.parameters); ++i) {
    Type& type = function.parameters[i];
    if (given_for(type, found.parameter_names[i]) != nullptr) continue;
    if (type.values <= 0 && std::exchange(open_array, &type) != nullptr)
      found.where.fail("only one array may leave its length open");
    wanted += std::min(type.values, INT32_MAX / 2 - wanted);
    names += (names.empty() ? ", for " : ", ") + found.parameter_names[i];
  }
  if (open_array != nullptr ? given <= wanted : given != wanted) {
    args.where("args").fail("{} takes {}{} number{} besides its pixel{}, and is given {}", function.name,
                            open_array != nullptr ? "over " : "", wanted, wanted == 1 ? "" : "s", names,
                            given);
  }
  if (open_array != nullptr) open_array->values = given - wanted;
  return found;
}

Value argument_value(const Scalar& number, const Type& type) {
  if (type.kind() == ir::Kind::f32) return number;
  if (type.scalar == "bool") return whole(abs(number) > 0);
  const Scalar integer = clamp(round(number), INT32_MIN, UINT32_MAX);
  return whole(integer - 0x1p32 * (integer > INT32_MAX));  // Those of a uint keep their bits.
}

/// Inside a trace.
Pixel call(const Declaration& declared, int index, const Pixel& pixel, const Extent& size, const Args& args) {
  const ir::DeviceFunction& function = declared.function;
  Pixel operands;
  const int top = full_scale_of(function.parameters[0]);
  for (const Value sample : pixel) operands.push_back(top != 0 ? quantize(sample, top) : sample);
  for (int i = 1, next = 0; i < count(function.parameters); ++i) {
    const Type& type = function.parameters[i];
    const Given given = given_for(type, declared.parameter_names[i]);
    if (given != nullptr) std::ranges::copy(given(size), std::back_inserter(operands));
    for (int k = 0; given == nullptr && k < type.values; ++k)
      operands.push_back(argument_value(args.numbers("args")[next++], type));
  }
  Pixel result;
  const int values = function.result.values, full = full_scale_of(function.result);
  const auto share = static_cast<std::uint8_t>(std::clamp(declared.cost / values, 1, UINT8_MAX));
  for (int c = 0; c < values; ++c) {
    const ir::Call which{static_cast<std::uint16_t>(index), static_cast<std::uint8_t>(c), share};
    const Value value =
        Value::emit(ir::Op::call, function.result.kind(), operands, std::bit_cast<std::uint32_t>(which));
    result.push_back(full != 0 ? unorm(value & full, full) : value);
  }
  return result;
}

Picture apply_function(const Picture& in, const Args& args) {
  const Declaration declared = checked_declaration(args);
  const int takes = declared.function.parameters[0].values, gives = declared.function.result.values;
  auto& functions = in.graph->host().functions;
  functions.push_back(std::make_shared<const ir::DeviceFunction>(declared.function));
  const auto apply = [&](const Pixel& pixel) {
    return call(declared, count(functions) - 1, pixel, extent_of(in), args);
  };
  if (takes == 1 && gives == 1) return map_color(in, [&](Value v, int) { return apply({v})[0]; });
  if (in.layers() > 1 || (takes < 3 && in.channels() >= 3)) {
    args.where().fail("{} takes a {}, and the image has {} channels; put gray or swizzle before it",
                      declared.function.name, declared.function.parameters[0].name, in.format.channels());
  }
  const bool has_last = in.channels() % 2 == 0;
  return map(in, [&](const Pixel& own) {
    Pixel pixel(own.begin(), own.end() - (has_last ? 1 : 0));
    pixel.resize(takes < 3 ? 1 : 3, Value(pixel[0]));
    if (takes % 2 == 0) pixel.push_back(has_last ? own.back() : Value(1.0F));
    Pixel result = apply(pixel);
    // An alpha that it does not see passes by, and one that was made up for it goes again.
    if (has_last && takes % 2 == 1 && gives % 2 == 1) result.push_back(own.back());
    if (!has_last && takes % 2 == 0 && gives % 2 == 0) result.pop_back();
    return result;
  });
}

}  // namespace

Op cuda_function_op() {
  return {.name = "cuda_function",
          .doc =
              "Calls your own __device__ function on each pixel, on a GPU alone. Text may hold it only where "
              "the caller "
              "allows native code. cuda-functions.md says how the function is declared.",
          .args = {{.name = "file",
                    .type = Parameter::Type::text,
                    .doc = "the path of the CUDA source, in quotes"},
                   {.name = "name", .type = Parameter::Type::text, .doc = "the function's"},
                   {.name = "args",
                    .type = Parameter::Type::numbers,
                    .doc = "the numbers for its further parameters, in one list",
                    .optional = true,
                    .domain = Domain::any}},
          .is_native = true,
          .file = {"the CUDA source", read_source},
          .read_code =
              [](const Args& args, const Names&) {
                checked_declaration(args);
                return std::shared_ptr<const glsl::Unit>();
              },
          .build = apply_function};
}

}  // namespace pf::ops
