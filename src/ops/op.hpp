// What defines an op: its manual entry, its arguments and the function that builds it into a graph.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ops/args.hpp"
#include "ops/picture.hpp"
#include "ops/text_file.hpp"

namespace pf::ops {

enum class Takes : std::uint8_t {
  nothing,   ///< A generator.
  floats,    ///< Any picture whose values are f32, but for labels.
  numbers,   ///< Those of i32 too, and labels.
  anything,  ///< Those of u32 and i64 too.
};

struct NamedPicture {
  std::string name;
  Picture picture;
};

struct Op {
  std::string_view name;
  std::string_view alias{};
  std::string_view doc;  ///< The first sentence stands alone in lists.
  std::vector<Parameter> args{};
  Takes takes = Takes::floats;
  bool needs_colors = false;  ///< Whether it has no meaning for more than four channels.
  bool changes_size = false;  ///< Whether that is its purpose. Any other op but a generator takes `when`.
  /// Whether it only moves, resamples or stores pixels, and so can take colours outside RGB's gamut.
  bool keeps_colors = false;
  bool is_native = false;  ///< Whether it runs the user's own machine code, and so on a GPU alone.
  /// For an op of geometry: whether, with those arguments, each pixel of its result is one of the input's or
  /// a fill.
  bool (*only_moves)(const Picture& in, const Args& args) = nullptr;
  /// Whether its result has no use for the input's alpha, and so would show what that hides.
  bool (*drops_alpha)(const Args& args) = nullptr;
  /// Refuses arguments that suit no image, so that the parser finds them. It runs before each `build` too.
  void (*check)(const Args& args) = nullptr;
  FileReader file{};
  /// Parses and checks the op's pixel code, once. `names` are the pipeline's params and images so far.
  std::shared_ptr<const glsl::Unit> (*read_code)(const Args& args, const Names& names) = nullptr;
  Picture (*build)(const Picture& in, const Args& args) = nullptr;
  /// In place of `build`, for an op whose results are all outputs. The chain goes on with the last.
  std::vector<NamedPicture> (*build_outputs)(const Picture& in, const Args& args) = nullptr;

  /// If so, that is its last argument, which goes only by name.
  [[nodiscard]] bool takes_condition() const { return !changes_size && takes != Takes::nothing; }
  [[nodiscard]] std::span<const Parameter> own_args() const {
    return std::span(args).first(args.size() - (takes_condition() ? 1 : 0));
  }
};

/// Throws unless the op can take that picture.
void check_takes(const Op& op, const Picture& in, const Location& where);
/// Throws unless an op could compute with the image of that name.
void check_has_floats(const Picture& image, std::string_view name, const Location& where);

/// `Op::build`, which sees words if the op only moves them, for the images whose `when` holds.
Picture build(const Op& op, const Picture& in, const Args& args);

/// One of two pictures of a size, for each image. The planner spares an image the work of the other.
Picture either(const Scalar& condition, const Picture& if_so, const Picture& if_not);

/// For `Op::only_moves`.
inline bool always(const Picture& /*in*/, const Args& /*args*/) { return true; }

/// The params that `pad_to` declares where it is given no size. A run on a list fills them in.
inline constexpr std::array<std::string_view, 2> padded_size_params{"padded_width", "padded_height"};

/// Every op, by name.
const std::vector<Op>& registry();

/// Ignores letter case. Null if there is none.
const Op* find_op(std::string_view name);

/// "unknown op 'gama'; did you mean 'gamma'?"
std::string unknown_op(std::string_view name);

// One list for each file of ops.
std::vector<Op> batching_ops();
std::vector<Op> bilateral_ops();
std::vector<Op> channel_ops();
std::vector<Op> color_ops();
std::vector<Op> color_space_ops();
std::vector<Op> compose_ops();
std::vector<Op> enhance_ops();
std::vector<Op> filter_ops();
std::vector<Op> format_ops();
std::vector<Op> generator_ops();
std::vector<Op> geometry_ops();
std::vector<Op> level_ops();
std::vector<Op> lut_ops();
std::vector<Op> pixel_code_ops();
std::vector<Op> policy_ops();
std::vector<Op> random_geometry_ops();
std::vector<Op> rank_ops();
std::vector<Op> resize_ops();
std::vector<Op> statistic_ops();
std::vector<Op> stencil_ops();
std::vector<Op> tone_ops();
std::vector<Op> warp_ops();
Op cuda_function_op();
Op overlay_op();

}  // namespace pf::ops
