// pixfuse-view: waits for a key, the mouse, a saved file or the next frame, and draws only then.
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "pixfuse/io.hpp"
#include "player.hpp"
#include "report.hpp"

namespace pf::cli {
namespace {

/// Running numbers change no faster than they can be read.
constexpr std::chrono::milliseconds status_period{250};
/// A failing frame may be slow, and the next is likely to fail too.
constexpr std::chrono::milliseconds retry_period{500};
constexpr std::chrono::seconds notice_period{3};

std::string unused_screenshot_name() {
  for (int number = 1;; ++number) {
    std::string name = fmt::format("pixfuse-{:04}.png", number);
    if (std::error_code ignored; !std::filesystem::exists(std::filesystem::symlink_status(name, ignored)))
      return name;
  }
}

class Viewer {
 public:
  explicit Viewer(const JobArgs& args)
      : player_(args),
        window_(player_.shape()),
        frame_period_(1 / (args.fps.empty() && !player_.scene().is_video() ? window_.refresh_rate()
                                                                           : player_.scene().fps())) {}

  int run() {
    while (is_open_) {
      const Clock::time_point now = Clock::now();
      watch_files(now);
      keep_time(now);
      if (std::exchange(needs_render_, false)) render();
      if (!notice_.text.empty() && now >= notice_end_) notify({});
      if (std::exchange(needs_paint_, false)) paint(now);
      take_events();
    }
    if (const std::string options = player_.knobs().options(); !options.empty()) std::puts(options.c_str());
    return 0;
  }

 private:
  [[nodiscard]] bool is_playing() const { return !is_paused_ && player_.moves(); }

  void watch_files(Clock::time_point now) {
    if (now < next_poll_) return;
    next_poll_ = now + Watcher::period;
    if (player_.reload_if_saved()) needs_render_ = needs_fit_ = needs_status_ = true;
  }

  void keep_time(Clock::time_point now) {
    const auto period = std::chrono::duration_cast<Clock::duration>(frame_period_);
    if (!is_playing() || !last_frame_) {  // Time starts with the frame that shows.
      last_frame_ = is_playing() ? std::optional(now) : std::nullopt;
      next_frame_ = now + period;
    } else if (now >= next_frame_) {
      const bool has_frame = player_.advance(now - *last_frame_);
      needs_render_ = needs_render_ || has_frame;
      needs_status_ = needs_status_ || !has_frame;
      needs_paint_ = needs_paint_ || status_ != player_.status();
      last_frame_ = now;
      next_frame_ = std::max(next_frame_ + period, now);
    }
  }

  void render() {
    player_.render(window_);
    if (!player_.error().empty()) {
      next_frame_ = Clock::now() + retry_period;
    } else if (std::exchange(needs_fit_, false)) {
      window_.fit_picture();
    }
    needs_render_ = player_.mouse().settle();
    needs_paint_ = true;
  }

  void paint(Clock::time_point now) {
    if (std::exchange(needs_status_, false) || !is_playing() || now >= next_status_) {
      status_ = player_.status();
      next_status_ = now + status_period;
    }
    const std::string& error = player_.error();
    const std::string status = status_ + (is_paused_ ? "  paused" : "");
    std::vector<Caption> top, bottom;
    if (shows_text_) {
      top.push_back({status});
      for (std::string& line : player_.knobs().lines()) top.push_back({std::move(line)});
      bottom.push_back(notice_);
    }
    bottom.push_back({error, true});
    window_.present(top, bottom);
    const std::string name = player_.scene().name();
    window_.set_title(fmt::format("{}{}{}{} - pixfuse", name, name.empty() ? "" : "  ", status,
                                  error.empty() ? "" : "  error"));
  }

  /// Sleeps until there is work, and then takes all that has piled up.
  void take_events() {
    const Clock::time_point wake = is_playing() ? std::min(next_poll_, next_frame_) : next_poll_;
    const auto wait = std::chrono::ceil<std::chrono::milliseconds>(wake - Clock::now()).count();
    SDL_Event event;
    if (SDL_WaitEventTimeout(&event, needs_render_ || wait < 0 ? 0 : static_cast<int>(wait)) == 0) return;
    do {
      take(event);
    } while (event.type != SDL_MOUSEBUTTONDOWN && SDL_PollEvent(&event) != 0);  // A click gets its frame.
  }

  void take(const SDL_Event& event) {
    switch (event.type) {
      case SDL_QUIT: is_open_ = false; break;
      case SDL_WINDOWEVENT: needs_paint_ = true; break;
      case SDL_KEYDOWN: take_key(event.key); break;
      case SDL_MOUSEBUTTONDOWN:
      case SDL_MOUSEBUTTONUP:
      case SDL_MOUSEMOTION: take_mouse(event); break;
      default: break;
    }
  }

  void take_mouse(const SDL_Event& event) {
    Mouse& mouse = player_.mouse();
    const auto point = [&](int x, int y) {
      const SDL_Point pixel = window_.pixel_at(x, y);
      return Mouse::Point{pixel.x,
                          player_.counts_y_upward() ? window_.picture_height() - 1 - pixel.y : pixel.y};
    };
    if (event.type == SDL_MOUSEMOTION ? !mouse.is_down() : event.button.button != SDL_BUTTON_LEFT) return;
    if (event.type == SDL_MOUSEMOTION) mouse.drag(point(event.motion.x, event.motion.y));
    if (event.type == SDL_MOUSEBUTTONDOWN) mouse.press(point(event.button.x, event.button.y));
    if (event.type == SDL_MOUSEBUTTONUP) mouse.release();
    needs_render_ = needs_render_ || player_.has_mouse();
  }

  void take_key(const SDL_KeyboardEvent& key) {
    const bool shift = (key.keysym.mod & KMOD_SHIFT) != 0;
    const double steps = shift ? 10 : (key.keysym.mod & KMOD_CTRL) != 0 ? 0.1 : 1;
    Knobs& knobs = player_.knobs();
    needs_paint_ = needs_status_ = true;
    switch (key.keysym.sym) {
      case SDLK_LEFT: return knobs.select(-1);
      case SDLK_RIGHT: return knobs.select(1);
      case SDLK_TAB: return knobs.select(shift ? -1 : 1);
      case SDLK_UP: knobs.turn(steps); break;
      case SDLK_DOWN: knobs.turn(-steps); break;
      case SDLK_BACKSPACE: knobs.reset_selected(); break;
      case SDLK_r: player_.reset(); break;
      case SDLK_PERIOD:
        is_paused_ = true;
        player_.advance(frame_period_);
        break;
      default: return key.repeat == 0 ? take_command(key.keysym.sym) : void();
    }
    needs_render_ = true;
  }

  /// The keys that leave the picture as it is, and do not repeat.
  void take_command(SDL_Keycode key) {
    switch (key) {
      case SDLK_SPACE: is_paused_ = !is_paused_; break;
      case SDLK_h: shows_text_ = !shows_text_; break;
      case SDLK_f: window_.toggle_fullscreen(); break;
      case SDLK_s: save_screenshot(); break;
      case SDLK_q:
      case SDLK_ESCAPE: is_open_ = false; break;
      default: break;
    }
  }

  void save_screenshot() try {
    if (std::exchange(needs_render_, false)) render();  // For the keys that came before.
    const std::string name = unused_screenshot_name();
    write(name, window_.picture());
    say("saved " + name);
    notify({"saved " + name});
  } catch (const Error& error) {
    report(error);
    notify({error.what(), true});
  }

  void notify(Caption notice) {
    notice_ = std::move(notice);
    notice_end_ = Clock::now() + notice_period;
    needs_paint_ = true;
  }

  Player player_;
  Window window_;
  Seconds frame_period_;
  std::optional<Clock::time_point> last_frame_;  ///< While time passes.
  Clock::time_point next_frame_, next_poll_, next_status_, notice_end_;
  std::string status_;
  Caption notice_;
  bool is_open_ = true, is_paused_ = false, shows_text_ = true;
  bool needs_render_ = true, needs_paint_ = true, needs_status_ = true, needs_fit_ = false;
};

}  // namespace
}  // namespace pf::cli

int main(int argc, char** argv) {
  std::vector<std::string> words(argv, argv + argc);
  words.front() = "view";
  return pf::cli::perform(words, [](const pf::cli::JobArgs& args) { return pf::cli::Viewer(args).run(); });
}
