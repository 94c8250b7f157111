// What people and other libraries call the things that ops do.
#pragma once

#include <optional>
#include <string_view>

namespace pf::ops {

/// Such as "'gaussian' or 'box'" for "blur", "GaussianBlur" or "gaussian_blur".
std::optional<std::string_view> op_meant_by(std::string_view name);

}  // namespace pf::ops
