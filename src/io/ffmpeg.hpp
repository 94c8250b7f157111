// What all uses of the programs ffmpeg and ffprobe share, and the containers that are left to them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "io/process.hpp"

namespace pf::io::ffmpeg {

/// The name of the muxer for such a file, or nothing. Ignores letter case.
std::string_view muxer_for(const std::filesystem::path& path);

/// Whether a file that starts so is a video for ffmpeg. No text is, since a playlist would have it read other
/// files.
bool is_video(const std::filesystem::path& path, std::string_view head);

/// The words that make a file an input, whatever its name may look like.
Words input(const std::filesystem::path& path);

/// With only errors on standard error. Throws, naming its package, if it is not installed.
std::unique_ptr<Process> start(const std::string& program, const Words& words, const Process::Files& files);

/// Throws with what the program has said.
[[noreturn]] void fail_with(std::string_view lead, const Process& process);

inline void add(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

}  // namespace pf::io::ffmpeg
