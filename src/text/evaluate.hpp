// Gives expressions their values, and builds a script's stages into a graph.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "ops/args.hpp"
#include "ops/picture.hpp"
#include "text/script.hpp"

namespace pf::text {

/// The params' values, by name.
using Scope = std::map<std::string, ops::Arg, std::less<>>;

/// Whether the name is that of a built-in constant, such as `true` or `pi`.
bool is_constant(std::string_view name);

ops::Arg evaluate(const Expression& expression, const Scope& scope);

/// Evaluates and checks the arguments of a stage.
ops::Args evaluate(const Stage& stage, const Scope& scope);

/// Runs each stage's op on the result of the one before.
ops::Picture build(const Script& script, const Scope& scope, ops::Picture input);

}  // namespace pf::text
