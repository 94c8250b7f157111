// Answers questions about a script.
#include "text/script.hpp"

#include <algorithm>

#include "glsl/glsl.hpp"

namespace pf::text {

bool reads(const Chain& chain, std::string_view image) {
  const auto takes_it = [&](const auto& stage) {
    bool is_argument = false;
    for_each_image(*stage, [&](const Expression& named) { is_argument |= named.name == image; });
    return is_argument ||
           std::ranges::any_of(stage->uses, [&](const auto& use) { return use.second == image; });
  };
  return chain.source == image || std::ranges::any_of(chain.stages, takes_it);
}

bool takes_input(const Script& script) {
  return reads(script, main_input) || std::ranges::any_of(script.images, [](const NamedImage& image) {
           return image.role != NamedImage::Role::input && reads(image.chain, main_input);
         });
}

std::vector<std::string> input_names(const Script& script) {
  std::vector<std::string> names;
  for (const NamedImage& image : script.images) {
    if (image.role == NamedImage::Role::input) names.push_back(image.name);
  }
  return names;
}

std::vector<const Stage*> all_stages(const Script& script) {
  std::vector<const Stage*> stages;
  for (const auto& stage : script.stages) stages.push_back(stage.get());
  for (const NamedImage& image : script.images) {
    for (const auto& stage : image.chain.stages) stages.push_back(stage.get());
  }
  return stages;
}

Files files_of(const Script& script) {
  Files files;
  for (const Stage* stage : all_stages(script)) {
    if (stage->file && std::ranges::count(files, stage->file_name, &Files::value_type::name) == 0)
      files.push_back({stage->file_name, stage->file->bytes});
  }
  return files;
}

Argument to_argument(const ops::Arg& value) {
  std::vector<double> numbers(value.numbers.size());
  std::ranges::transform(value.numbers, numbers.begin(), &ir::Scalar::pin);
  if (value.kind == ops::Arg::Kind::list) return numbers;
  return value.kind == ops::Arg::Kind::flag ? Argument(numbers.front() != 0) : Argument(numbers.front());
}

const Stage* find_generator(const Script& script) {
  for (const NamedImage& image : script.images) {
    if (image.chain.source.empty()) return image.chain.stages.front().get();
  }
  return script.source.empty() ? script.stages.front().get() : nullptr;
}

std::vector<std::string> given_names(const Stage& stage) {
  if (!stage.code || !has_inline_code(*stage.op)) return {};
  std::vector<std::string> names;
  for (const glsl::External& external : externals(*stage.code)) {
    if (!stage.uses.contains(external.name)) names.push_back(external.name);
  }
  return names;
}

bool has_inline_code(const ops::Op& op) {
  return std::ranges::count(op.args, ops::Parameter::Type::code, &ops::Parameter::type) != 0;
}

const Stage* find_native(const Script& script) {
  const std::vector<const Stage*> stages = all_stages(script);
  const auto found = std::ranges::find_if(stages, [](const Stage* stage) { return stage->op->is_native; });
  return found != stages.end() ? *found : nullptr;
}

bool declares(const Script& script, std::string_view name) {
  return std::ranges::count(script.params, name, &Param::name) != 0 ||
         std::ranges::count(script.images, name, &NamedImage::name) != 0;
}

void check_can_follow(const Stage& stage) {
  if (stage.op->takes == ops::Takes::nothing) {
    stage.where.fail("{} makes an image of its own, so it has to come first", stage.op->name);
  }
}

}  // namespace pf::text
