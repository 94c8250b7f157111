// Names the files that no codec takes, from their first bytes or their extensions.
#pragma once

#include <filesystem>
#include <string_view>

namespace pf::io {

/// Whether the bytes are ASCII or UTF-8, without control codes. They may end within a character.
bool is_text(std::string_view head);

/// "PNG" or "JPEG" if the head is such a file's but for its signature. Otherwise empty.
std::string_view damaged_kind(std::string_view head);

struct ForeignKind {
  std::string_view name{};  ///< Such as "a QOI file", "text" or "an unknown kind of file".
  bool is_picture = false, is_video = false;
};

ForeignKind describe_foreign(std::string_view head);

inline constexpr std::string_view camera_raw = "a camera's raw file",
                                  unknown_kind = "an unknown kind of file";

/// The name of the kind of picture that the extension promises, if that kind is not read. Otherwise empty.
std::string_view foreign_picture_by_extension(const std::filesystem::path& path);

}  // namespace pf::io
