// Gives expressions their values, and builds a script's chains into a graph.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/args.hpp"
#include "ops/picture.hpp"
#include "text/script.hpp"

namespace pf::text {

/// The params and the images, by name.
using Scope = ops::Names;

/// Whether the name is that of a built-in constant, such as `true` or `pi`.
bool is_constant(std::string_view name);

std::vector<std::string_view> image_names(const Scope& scope);

ops::Arg evaluate(const Expression& expression, const Scope& scope);

/// Evaluates and checks the arguments of a stage.
ops::Args evaluate(const Stage& stage, const Scope& scope);

/// Every output of the script, with the main one last. `scope` holds its params and its further inputs.
std::vector<ops::NamedPicture> build_outputs(const Script& script, Scope scope, const ops::Picture& input);

/// The main output alone.
inline ops::Picture build(const Script& script, const Scope& scope, const ops::Picture& input) {
  return build_outputs(script, scope, input).back().picture;
}

}  // namespace pf::text
