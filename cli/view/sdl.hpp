// What the users of SDL share: its textures, and its failures as errors.
#pragma once

#include <SDL.h>

#include <memory>

#include "report.hpp"

namespace pf::cli {

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, Release<release>>;

using Texture = Owned<SDL_Texture, SDL_DestroyTexture>;

inline void check_sdl(bool succeeded, std::string_view action) {
  if (!succeeded) fail(Error::Kind::device, "cannot {}: {}", action, SDL_GetError());
}

inline void fill(SDL_Renderer* renderer, const SDL_Rect& box, SDL_Color color) {
  SDL_SetRenderDrawColor(renderer, color.r, color.g, color.b, color.a);
  SDL_RenderFillRect(renderer, &box);
}

}  // namespace pf::cli
