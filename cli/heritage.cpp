// Judges by the ops that a pipeline has.
#include "heritage.hpp"

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "api/executor.hpp"

namespace pf::cli {
namespace {

/// Whether it may keep only every few pixels.
bool has_step(const text::Stage& stage) {
  const auto step = std::ranges::find(stage.op->args, "step", &ops::Parameter::name);
  if (step == stage.op->args.end()) return false;
  const auto& value = stage.args[step - stage.op->args.begin()];
  return value && (value->kind != text::Expression::Kind::number || value->number != 1);
}

}  // namespace

Heritage::Heritage(const Pipeline& pipeline, bool keeps_exif) : keeps_exif_(keeps_exif) {
  const std::vector<const text::Stage*> stages = all_stages(api::compiler_of(pipeline).script());
  const auto uses = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count_if(
        stages, [&](const auto& stage) { return std::ranges::count(names, stage->op->name) != 0; });
  };
  rescales_ = uses({"resize", "letterbox", "pyrdown", "pyrup", "pyramid", "warp_affine", "warp_perspective",
                    "remap", "generate"}) > 0 ||
              std::ranges::any_of(stages, [](const auto& stage) { return has_step(*stage); });
  turns_ = uses({"rotate", "transpose"}) > 0;
  recodes_ = uses({"normalize"}) > 0 || uses({"srgb_to_linear"}) != uses({"linear_to_srgb"});
}

Metadata Heritage::of(Metadata input, const NoteHandler& note) const {
  if (!keeps_exif_) input.exif.clear();
  if (rescales_ || (turns_ && input.dpi_x != input.dpi_y)) input.dpi_x = input.dpi_y = 0;
  if (recodes_ && !input.icc.empty()) {
    note("the pipeline changes what the samples mean, so the colour profile is dropped");
    input.icc.clear();
  }
  return input;
}

}  // namespace pf::cli
