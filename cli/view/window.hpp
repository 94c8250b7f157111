// A window that shows one picture, with text over it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "captions.hpp"
#include "pixfuse/image.hpp"
#include "sdl.hpp"

namespace pf::cli {

class Window {
 public:
  /// Throws if there is no display.
  explicit Window(const Shape& picture);

  /// Lets `render` write into a locked texture. The picture changes only if it returns.
  void draw(const Shape& shape, const std::function<void(const View&)>& render);
  void present(const std::vector<Caption>& top, const std::vector<Caption>& bottom);
  /// The picture alone, at its own size.
  [[nodiscard]] Image picture() const;

  /// Takes the picture's size, unless the user has chosen another.
  void fit_picture();
  void toggle_fullscreen();
  void set_title(const std::string& title);

  /// The pixel of the picture that is nearest to a point of the window.
  [[nodiscard]] SDL_Point pixel_at(int x, int y) const;
  [[nodiscard]] int picture_height() const { return front_.height; }
  [[nodiscard]] double refresh_rate() const;

 private:
  struct Video {
    Video();
    Video(const Video&) = delete;
    Video& operator=(const Video&) = delete;
    ~Video() { SDL_Quit(); }
  };
  struct Canvas {
    Texture texture;
    int width = 1, height = 1;
    bool has_alpha = false;
  };

  [[nodiscard]] SDL_Point size() const;
  /// Where the picture lies: as large as fits, in the middle.
  [[nodiscard]] SDL_Rect place() const;
  void draw_checks(const SDL_Rect& box) const;

  Video video_;
  SDL_Point fitted_;  ///< The size that the window last took by itself.
  Owned<SDL_Window, SDL_DestroyWindow> window_;
  Owned<SDL_Renderer, SDL_DestroyRenderer> renderer_;
  Canvas front_, back_;
  std::optional<Captions> captions_;
};

}  // namespace pf::cli
