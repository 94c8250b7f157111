// Makes the frames of a scene: its clock, its params and its errors.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "knobs.hpp"
#include "mouse.hpp"
#include "scene.hpp"
#include "window.hpp"

namespace pf::cli {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Once it is made, it keeps what goes wrong in `error` and throws nothing.
class Player {
 public:
  explicit Player(const JobArgs& args);

  /// Of the picture as it would be now.
  Shape shape();
  void render(Window& window);
  /// Returns whether a file was saved. Call it once in each `Watcher::period`.
  bool reload_if_saved();

  /// Whether later frames differ.
  [[nodiscard]] bool moves() const;
  /// Goes to the next frame, if there is one yet. A video keeps its own time.
  bool advance(Seconds elapsed);
  /// Returns the clock, the mouse and all params to their start.
  void reset();

  [[nodiscard]] const Scene& scene() const { return scene_; }
  Knobs& knobs() { return knobs_; }
  Mouse& mouse() { return mouse_; }
  [[nodiscard]] bool has_mouse() const { return has_mouse_; }
  [[nodiscard]] bool counts_y_upward() const { return scene_.has_shader(); }

  /// Of the last frame: its size, device, duration and time.
  [[nodiscard]] std::string status() const;
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  void adopt_params();
  RunOptions options();
  bool attempt(const std::function<void()>& work);

  Scene scene_;
  Device device_;
  Knobs knobs_;
  Mouse mouse_;
  bool has_mouse_ = false;
  bool is_loaded_ = true;
  double seconds_ = 0;
  std::int64_t frame_ = 0;
  Shape shown_;
  Seconds run_time_{};
  std::string error_;
};

}  // namespace pf::cli
