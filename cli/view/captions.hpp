// Lines of text over the picture, in the system's monospaced font.
#pragma once

#include <SDL_ttf.h>

#include <map>
#include <string>
#include <vector>

#include "sdl.hpp"

namespace pf::cli {

struct Caption {
  std::string text;  ///< UTF-8. Each line that is too long for the window wraps.
  bool is_error = false;
};

class Captions {
 public:
  /// Without a font, it says so on standard error and draws nothing.
  explicit Captions(SDL_Renderer* renderer);

  /// From the window's top edge down, and up to its bottom edge.
  void draw(const std::vector<Caption>& top, const std::vector<Caption>& bottom, SDL_Point window);

 private:
  [[nodiscard]] std::vector<Caption> rows_of(const std::vector<Caption>& captions, int width) const;
  void draw_row(const Caption& row, int y, int window_width);

  SDL_Renderer* renderer_;
  Owned<TTF_Font, TTF_CloseFont> font_;
  int advance_ = 1;                                      ///< The width of every character.
  std::map<std::string, Texture> drawn_, drawn_before_;  ///< Rows keep their textures while they show.
};

}  // namespace pf::cli
