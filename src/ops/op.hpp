// What defines an op: its manual entry, its arguments and the function that builds it into a graph.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ops/args.hpp"
#include "ops/picture.hpp"
#include "ops/text_file.hpp"

namespace pf::ops {

enum class Takes : std::uint8_t {
  nothing,    ///< A generator.
  fractions,  ///< Any picture but i32.
  anything,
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
  Takes takes = Takes::fractions;
  /// Whether it only moves, resamples or stores pixels, and so can take colours outside RGB's gamut.
  bool keeps_colors = false;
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
};

/// Every op, by name.
const std::vector<Op>& registry();

/// Ignores letter case. Null if there is none.
const Op* find_op(std::string_view name);

/// "unknown op 'gama'; did you mean 'gamma'?"
std::string unknown_op(std::string_view name);

// One list for each file of ops.
std::vector<Op> bilateral_ops();
std::vector<Op> color_ops();
std::vector<Op> compose_ops();
std::vector<Op> filter_ops();
std::vector<Op> format_ops();
std::vector<Op> generator_ops();
std::vector<Op> geometry_ops();
std::vector<Op> lut_ops();
std::vector<Op> pixel_code_ops();
std::vector<Op> rank_ops();
std::vector<Op> resize_ops();
std::vector<Op> stencil_ops();
std::vector<Op> tone_ops();
std::vector<Op> warp_ops();

}  // namespace pf::ops
