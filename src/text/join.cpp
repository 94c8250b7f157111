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

void move_locals_aside(Script& script, const Script& other) {
  for (const NamedImage& image : script.images) {
    if (image.role == Role::local && declares(other, image.name)) {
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
