// Bytes from files, and files that appear whole. Errors give the cause alone, not the file's name.
#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <functional>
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

File open_to_read(const Place& place);

/// Appends to `bytes` until it has `limit` of them or the file ends.
void read_up_to(std::FILE* file, std::size_t limit, std::string& bytes);

/// Whether the place is a pipe, a device or an open descriptor, which no new file can replace.
bool is_stream(const Place& place);

/// False, with the cause in `errno`, if the file did not take all that `fill` wrote.
[[nodiscard]] bool fill_and_flush(std::FILE* file, const std::function<void(std::FILE*)>& fill);

/// Lets `fill` write a hidden file that then takes the place's name, or a stream directly.
void write_whole(const Place& place, const std::function<void(std::FILE*)>& fill);

/// Removes the hidden files that are being written, and lets no more appear. The process has to end next.
void abandon_unfinished_files();

/// If the file is a pipe, lets it hold more, so that video takes fewer trips through it.
void widen_pipe(std::FILE* file);

}  // namespace pf::io
