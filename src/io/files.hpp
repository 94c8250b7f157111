// Bytes from files and streams. Errors give the cause alone, not the file's name.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/owned.hpp"

namespace pf::io {

/// A path or, with an empty one, standard input or output.
struct Place {
  std::filesystem::path path;
  std::string name = path.string();  ///< For messages.
};

/// Throws "cannot read: ..." or the like, with what `errno` says.
[[noreturn]] void fail_to(std::string_view action);

/// Owns a file that has just been opened, or fails to do `action` if it is null.
File checked(std::FILE* file, std::string_view action);

File open_to_read(const Place& place);

/// Appends to `bytes` until it has `limit` of them or the file ends.
void read_up_to(std::FILE* file, std::size_t limit, std::string& bytes);

/// Where a write lands, even if nothing is there yet. To rename onto a link would break it.
std::filesystem::path follow_links(std::filesystem::path path);

/// Whether the place is a pipe, a device or an open descriptor, which no new file can replace.
bool is_stream(const Place& place);

/// If the file is a pipe, lets it hold more, so that video takes fewer trips through it.
void widen_pipe(std::FILE* file);

}  // namespace pf::io
