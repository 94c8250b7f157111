// Gives expressions their values.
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

/// Evaluates what a param may hold: a constant number, list or bool.
ops::Arg param_value(const Expression& expression);

/// Evaluates and checks the arguments of a stage. Its random numbers are drawn in `host`.
ops::Args evaluate(const Stage& stage, const Scope& scope, ir::HostProgram& host);

/// Throws the error for a stage whose op has needed that number on the host.
[[noreturn]] void refuse_device_number(const ir::NotOnHost& needed, const Stage& stage, const ops::Args& args,
                                       ir::HostProgram& host);

}  // namespace pf::text
