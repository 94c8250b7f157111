// Names the files that no codec takes, from their first bytes.
#pragma once

#include <string_view>

namespace pf::io {

/// Whether the bytes are ASCII or UTF-8, without control codes. They may end within a character.
bool is_text(std::string_view head);

/// "PNG" or "JPEG" if the head is such a file's but for its signature. Otherwise empty.
std::string_view damaged_kind(std::string_view head);

/// Such as "a GIF file", "text" or "an unknown kind of file".
std::string_view describe_foreign(std::string_view head);

}  // namespace pf::io
