// Standard error, which threads share: messages, and below them a line of progress.
#pragma once

#include <string>
#include <string_view>

namespace pf::cli {

/// A line that starts with "pixfuse: ".
void say(std::string_view message);
void say_note(const std::string& note);

/// Replaces the line of progress, which only a terminal shows.
void show_status(std::string line);
/// Leaves that line standing, above whatever is said next.
void keep_status();

}  // namespace pf::cli
