// File names with fields, as outputs and further inputs have them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace pf::batch {

struct Fields {
  std::filesystem::path input;            ///< For {dir}, {stem} and {ext}. Empty if it is no file.
  std::int64_t frame = 0;                 ///< For {frame}.
  std::optional<std::string_view> out{};  ///< For {out}, which only an output has.
};

/// {{ and }} stand for braces. Throws, naming the option, for a field that is unknown or has no value.
std::string expand(std::string_view option, std::string_view pattern, const Fields& fields);

bool has_fields(std::string_view pattern);
bool has_frame_field(std::string_view pattern);
bool has_out_field(std::string_view pattern);

/// The deepest folder that holds all the files that the pattern of an output can name.
std::filesystem::path fixed_folder(std::string_view pattern);

}  // namespace pf::batch
