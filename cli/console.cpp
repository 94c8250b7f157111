// Writes each message in one piece, and draws the line of progress anew below it.
#include "console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <mutex>

namespace pf::cli {
namespace {

constexpr std::string_view clear_line = "\r\033[K";

struct Console {
  std::mutex mutex;
  std::string status;
  bool is_terminal = isatty(STDERR_FILENO) != 0;
};

Console& console() {
  static Console only;
  return only;
}

void put(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

void say(std::string_view message) {
  auto& [mutex, status, is_terminal] = console();
  const std::scoped_lock lock(mutex);
  put(fmt::format("{}pixfuse: {}\n{}", status.empty() ? "" : clear_line, message, status));
}

void say_note(const std::string& note) { say("note: " + note); }

void show_status(std::string line) {
  auto& [mutex, status, is_terminal] = console();
  if (!is_terminal) return;
  const std::scoped_lock lock(mutex);
  status = "pixfuse: " + std::move(line);
  put(fmt::format("{}{}", clear_line, status));
}

void keep_status() {
  auto& [mutex, status, is_terminal] = console();
  const std::scoped_lock lock(mutex);
  if (!status.empty()) put("\n");
  status.clear();
}

}  // namespace pf::cli
