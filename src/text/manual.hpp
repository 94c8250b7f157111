// The registry of ops, for people to read.
#pragma once

#include <string>
#include <string_view>

namespace pf::text {

/// The list of ops, or the entry of the one that is named, or the reference page of them all.
std::string describe_ops(std::string_view name, bool as_markdown);

}  // namespace pf::text
