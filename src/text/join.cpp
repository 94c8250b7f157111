// Joins two scripts, as `|` does.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/budget.hpp"
#include "base/fail.hpp"
#include "text/script.hpp"

namespace pf::text {
namespace {

using Role = NamedImage::Role;

bool same_value(const ops::Arg& a, const ops::Arg& b) {
  return a.kind == b.kind && std::ranges::equal(a.numbers, b.numbers, {}, &ir::Scalar::pin, &ir::Scalar::pin);
}

using NameSet = std::set<std::string>;
using Renames = std::map<std::string, std::string>;

void rename(std::string& name, const Renames& renames) {
  if (const auto found = renames.find(name); found != renames.end()) name = found->second;
}

/// Stages are shared between scripts, so one that changes is copied.
void rename(Chain& chain, const Renames& renames) {
  rename(chain.source, renames);
  for (std::shared_ptr<const Stage>& stage : chain.stages) {
    bool changes =
        std::ranges::any_of(stage->uses, [&](const auto& use) { return renames.contains(use.second); });
    for_each_image(*stage, [&](const Expression& image) { changes |= renames.contains(image.name); });
    if (!changes) continue;
    const auto changed = std::make_shared<Stage>(*stage);
    for_each_image(*changed, [&](Expression& image) { rename(image.name, renames); });
    for (auto& [inner, outer] : changed->uses) rename(outer, renames);
    stage = changed;
  }
}

void rename_everywhere(Script& script, const Renames& renames) {
  if (renames.empty()) return;
  rename(script, renames);
  for (NamedImage& image : script.images) {
    if (image.role != Role::input) rename(image.chain, renames);
    rename(image.name, renames);
  }
}

NameSet declared_names(const Script& script) {
  NameSet names;
  for (const Param& param : script.params) names.insert(param.name);
  for (const NamedImage& image : script.images) names.insert(image.name);
  return names;
}

std::string unused_name(std::string_view stem, const NameSet& a, const NameSet& b) {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}_{}", stem, number);
    if (!a.contains(name) && !b.contains(name)) return name;
  }
}

/// The names that code takes from its op, each with a stage that does.
std::map<std::string, const Stage*> names_given_to_code(const Script& script) {
  std::map<std::string, const Stage*> given;
  for (const Stage* stage : all_stages(script)) {
    for (const std::string& name : given_names(*stage)) given.try_emplace(name, stage);
  }
  return given;
}

/// In the joined text, the declaration would come before the code and change its meaning.
void refuse_shadowing(const Script& declaring, const Script& other) {
  for (const auto& [name, stage] : names_given_to_code(other)) {
    if (declares(declaring, name))
      stage->where.fail(
          "this code uses the built-in '{}', but the other pipeline declares that name; rename it", name);
  }
}

void move_locals_aside(Script& script, const Script& other) {
  if (script.images.empty()) return;
  NameSet own = declared_names(script);
  NameSet taken = declared_names(other);
  for (const auto& [name, stage] : names_given_to_code(other)) taken.insert(name);
  Renames renames;
  for (const NamedImage& image : script.images) {
    if (image.role == Role::local && taken.contains(image.name))
      own.insert(renames[image.name] = unused_name(image.name, own, taken));
  }
  rename_everywhere(script, renames);
}

/// Where the other script has a different file of the same name, "look.cube" becomes "look.cube (2)".
void move_files_aside(Script& script, const Script& other) {
  const Files own = files_of(script);
  if (own.empty()) return;
  const Files taken = files_of(other);
  const auto clashes = [](const Files& files, const std::string& name, std::string_view bytes) {
    return std::ranges::any_of(files,
                               [&](const auto& file) { return file.name == name && file.value != bytes; });
  };
  Renames renames;
  for (const auto& [name, bytes] : own) {
    std::string free = name;
    for (int number = 2; clashes(taken, free, bytes) || clashes(own, free, bytes); ++number)
      free = fmt::format("{} ({})", name, number);
    renames[name] = free;
  }
  const auto rename_files = [&](Chain& chain) {
    for (std::shared_ptr<const Stage>& stage : chain.stages) {
      if (!stage->file || renames.at(stage->file_name) == stage->file_name) continue;
      const auto changed = std::make_shared<Stage>(*stage);
      rename(changed->file_name, renames);
      stage = changed;
    }
  };
  rename_files(script);
  for (NamedImage& image : script.images) rename_files(image.chain);
}

[[noreturn]] void refuse_collision(const Location& where, std::string_view name) {
  where.fail("both pipelines declare '{}', and only params or inputs can share a name; rename one", name);
}

void add_declarations(Script& both, const Script& second) {
  if (second.params.empty() && second.images.empty()) return;
  const NameSet declared = declared_names(both);
  const std::vector<std::string> inputs = input_names(both);
  for (const Param& param : second.params) {
    if (!declared.contains(param.name)) {
      both.params.push_back(param);
      continue;
    }
    const auto earlier = std::ranges::find(both.params, param.name, &Param::name);
    if (earlier == both.params.end()) refuse_collision(param.initial.where, param.name);
    if (!same_value(earlier->initial, param.initial))
      param.initial.where.fail("both pipelines declare '{}', with different values", param.name);
  }
  for (const NamedImage& image : second.images) {
    if (!declared.contains(image.name)) {
      both.images.push_back(image);
    } else if (image.role != Role::input || std::ranges::count(inputs, image.name) == 0) {
      refuse_collision(image.where, image.name);
    }
  }
}

/// The other limits are for the run to find.
void check_size(const Script& script) {
  const Budget budget;
  const std::vector<const Stage*> stages = all_stages(script);
  if (!script.params.empty()) Budget::reach(script.params.back().initial.where);
  if (!script.images.empty()) Budget::reach(script.images.back().where);
  Budget::spend(Resource::names, script.params.size() + script.images.size());
  if (!stages.empty()) Budget::reach(stages.back()->where);
  Budget::spend(Resource::stages, stages.size());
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
  move_files_aside(next, both);
  refuse_shadowing(both, next);
  refuse_shadowing(next, both);

  if (reads_input_once(next)) {
    both.stages.insert(both.stages.end(), next.stages.begin(), next.stages.end());
  } else {
    std::string result = both.source;
    if (!both.stages.empty()) {
      result = unused_name("result", declared_names(both), declared_names(next));
      both.images.push_back({Role::local, result, both.stages.back()->where, {both.source, both.stages}});
    }
    rename_everywhere(next, {{std::string(main_input), result}});
    both.source = next.source;
    both.stages = next.stages;
  }
  add_declarations(both, next);
  check_size(both);
  return both;
}

}  // namespace pf::text
