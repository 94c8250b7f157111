// Joins two scripts, as `|` does.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "text/script.hpp"

namespace pf::text {
namespace {

using Role = NamedImage::Role;

bool same_value(const ops::Arg& a, const ops::Arg& b) {
  return a.kind == b.kind && std::ranges::equal(a.numbers, b.numbers, {}, &ir::Scalar::pin, &ir::Scalar::pin);
}

/// Stages are shared between scripts, so one that changes is copied.
void rename(Chain& chain, const std::string& from, const std::string& to) {
  if (chain.source == from) chain.source = to;
  for (std::shared_ptr<const Stage>& stage : chain.stages) {
    for (std::size_t i = 0; i < stage->args.size(); ++i) {
      std::optional<Expression> arg = stage->args[i];
      if (stage->op->args[i].type != ops::Parameter::Type::image || !arg || arg->name != from) continue;
      const auto changed = std::make_shared<Stage>(*stage);
      arg->name = to;
      changed->args[i] = std::move(arg);
      stage = changed;
    }
    if (std::ranges::none_of(stage->uses, [&](const auto& use) { return use.second == from; })) continue;
    const auto changed = std::make_shared<Stage>(*stage);
    for (auto& [inner, outer] : changed->uses) {
      if (outer == from) outer = to;
    }
    stage = changed;
  }
}

void rename_everywhere(Script& script, const std::string& from, const std::string& to) {
  rename(script, from, to);
  for (NamedImage& image : script.images) {
    if (image.role != Role::input) rename(image.chain, from, to);
    if (image.name == from) image.name = to;
  }
}

std::string unused_name(std::string_view stem, const Script& a, const Script& b) {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}_{}", stem, number);
    if (!declares(a, name) && !declares(b, name)) return name;
  }
}

/// A stage whose code takes that name from its op, or null.
const Stage* code_given(const Script& script, std::string_view name) {
  std::vector<const Chain*> chains{&script};
  for (const NamedImage& image : script.images) chains.push_back(&image.chain);
  for (const Chain* chain : chains) {
    for (const auto& stage : chain->stages) {
      if (std::ranges::count(given_names(*stage), name) != 0) return stage.get();
    }
  }
  return nullptr;
}

/// In the joined text, the declaration would come before the code and change its meaning.
void refuse_shadowing(const Script& declaring, const Script& other) {
  std::vector<std::string> names;
  for (const Param& param : declaring.params) names.push_back(param.name);
  for (const NamedImage& image : declaring.images) names.push_back(image.name);
  for (const std::string& name : names) {
    if (const Stage* stage = code_given(other, name))
      stage->where.fail(
          "this code uses the built-in '{}', but the other pipeline declares that name; rename it", name);
  }
}

void move_locals_aside(Script& script, const Script& other) {
  for (const NamedImage& image : script.images) {
    if (image.role == Role::local &&
        (declares(other, image.name) || code_given(other, image.name) != nullptr)) {
      rename_everywhere(script, std::string(image.name), unused_name(image.name, script, other));
    }
  }
}

[[noreturn]] void refuse_collision(const Location& where, std::string_view name) {
  where.fail("both pipelines declare '{}', and only params or inputs can share a name; rename one", name);
}

void add_declarations(Script& both, const Script& second) {
  for (const Param& param : second.params) {
    const auto earlier = std::ranges::find(both.params, param.name, &Param::name);
    if (earlier == both.params.end()) {
      if (declares(both, param.name)) refuse_collision(param.initial.where, param.name);
      both.params.push_back(param);
    } else if (!same_value(earlier->initial, param.initial)) {
      param.initial.where.fail("both pipelines declare '{}', with different values", param.name);
    }
  }
  for (const NamedImage& image : second.images) {
    if (image.role == Role::input && std::ranges::count(input_names(both), image.name) != 0) continue;
    if (declares(both, image.name)) refuse_collision(image.where, image.name);
    both.images.push_back(image);
  }
}

/// Whether nothing but the start of the main chain reads `in`.
bool reads_input_once(Script script) {
  return std::exchange(script.source, "") == main_input && !takes_input(script);
}

}  // namespace

Script join(const Script& first, const Script& second) {
  if (!takes_input(second) && (first.source != main_input || !first.stages.empty())) {
    if (const Stage* generator = find_generator(second)) check_can_follow(*generator);
    fail(Error::Kind::pipeline,
         "the second pipeline never reads `in`, so it would drop the first one's result");
  }
  Script both = first;
  Script next = second;
  move_locals_aside(next, both);
  move_locals_aside(both, next);
  refuse_shadowing(both, next);
  refuse_shadowing(next, both);

  if (reads_input_once(next)) {
    both.stages.insert(both.stages.end(), next.stages.begin(), next.stages.end());
  } else {
    std::string result = both.source;
    if (!both.stages.empty()) {
      result = unused_name("result", both, next);
      both.images.push_back({Role::local, result, both.stages.back()->where, {both.source, both.stages}});
    }
    rename_everywhere(next, std::string(main_input), result);
    both.source = next.source;
    both.stages = next.stages;
  }
  add_declarations(both, next);
  return both;
}

}  // namespace pf::text
