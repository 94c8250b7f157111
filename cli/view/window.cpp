// Pipelines store into one of two streaming textures, so a run that fails halfway spoils nothing.
#include "window.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <utility>

namespace pf::cli {
namespace {

/// A picture is enlarged by a whole factor until its longer side reaches this.
constexpr int least_side = 200;
constexpr int check_side = 12;
constexpr SDL_Color black{0, 0, 0, 255}, dark_check{102, 102, 102, 255}, light_check{153, 153, 153, 255};

bool is_set(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && *value != 0;
}

SDL_Point size_for(int width, int height) {
  double scale = std::ceil(static_cast<double>(least_side) / std::max(width, height));
  if (SDL_Rect screen; SDL_GetDisplayUsableBounds(0, &screen) == 0) {
    scale = std::min({scale, static_cast<double>(screen.w) / width, static_cast<double>(screen.h) / height});
  }
  return {std::max(static_cast<int>(width * scale), 1), std::max(static_cast<int>(height * scale), 1)};
}

/// One that the renderer takes as it is, where it has any.
Uint32 texture_format(SDL_Renderer* renderer, bool has_alpha) {
  SDL_RendererInfo info{};
  SDL_GetRendererInfo(renderer, &info);
  for (const Uint32 format : std::span(info.texture_formats, info.num_texture_formats)) {
    if (!SDL_ISPIXELFORMAT_FOURCC(format) && SDL_PIXELLAYOUT(format) == SDL_PACKEDLAYOUT_8888 &&
        (SDL_ISPIXELFORMAT_ALPHA(format) != 0) == has_alpha) {
      return format;
    }
  }
  return has_alpha ? SDL_PIXELFORMAT_ARGB8888 : SDL_PIXELFORMAT_RGB888;
}

Format format_of(SDL_Texture* texture) {
  Uint32 format = 0;
  SDL_QueryTexture(texture, &format, nullptr, nullptr, nullptr);
  int bits = 0;
  Uint32 red = 0, green = 0, blue = 0, alpha = 0;
  SDL_PixelFormatEnumToMasks(format, &bits, &red, &green, &blue, &alpha);
  return Format::from_masks(red, green, blue, alpha);
}

}  // namespace

Window::Video::Video() {
  const auto no_display = [](std::string_view cause) {
    fail(Error::Kind::device, "there is no display for a window: {}; 'pixfuse run' writes files instead",
         cause);
  };
  const bool is_chosen = is_set("SDL_VIDEODRIVER");
  if (!is_chosen && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) no_display("DISPLAY is not set");

  SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");  // So that Ctrl-C does not wait for a slow frame.
  // Left to itself, SDL ends with drivers that show nothing.
  if (!is_chosen) SDL_SetHint(SDL_HINT_VIDEODRIVER, is_set("WAYLAND_DISPLAY") ? "x11,wayland" : "x11");
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  if (SDL_Init(SDL_INIT_VIDEO) != 0) no_display(SDL_GetError());
  SDL_StopTextInput();
}

Window::Window(const Shape& picture)
    : fitted_(size_for(picture.width, picture.height)),
      window_(SDL_CreateWindow("pixfuse", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, fitted_.x,
                               fitted_.y, SDL_WINDOW_RESIZABLE | SDL_WINDOW_HIDDEN)) {
  check_sdl(window_ != nullptr, "open a window");
  renderer_.reset(
      SDL_CreateRenderer(window_.get(), -1, SDL_RENDERER_PRESENTVSYNC | SDL_RENDERER_TARGETTEXTURE));
  check_sdl(renderer_ != nullptr, "draw in the window");
  SDL_SetRenderDrawBlendMode(renderer_.get(), SDL_BLENDMODE_BLEND);
  captions_.emplace(renderer_.get());
  SDL_ShowWindow(window_.get());
}

void Window::draw(const Shape& shape, const std::function<void(const View&)>& render) {
  const bool alpha = has_alpha(shape.format);
  if (!back_.texture || back_.width != shape.width || back_.height != shape.height ||
      back_.has_alpha != alpha) {
    back_ = {Texture(SDL_CreateTexture(renderer_.get(), texture_format(renderer_.get(), alpha),
                                       SDL_TEXTUREACCESS_STREAMING, shape.width, shape.height)),
             shape.width, shape.height, alpha};
    check_sdl(back_.texture != nullptr,
              fmt::format("show {}x{} pixels; resize them", shape.width, shape.height));
  }
  void* pixels = nullptr;
  int pitch = 0;
  check_sdl(SDL_LockTexture(back_.texture.get(), nullptr, &pixels, &pitch) == 0, "lock a texture");
  const Owned<SDL_Texture, SDL_UnlockTexture> locked(back_.texture.get());
  render({.data = pixels,
          .width = shape.width,
          .height = shape.height,
          .pitch = pitch,
          .format = format_of(locked.get())});
  std::swap(front_, back_);
}

void Window::present(const std::vector<Caption>& top, const std::vector<Caption>& bottom) {
  SDL_SetRenderDrawColor(renderer_.get(), black.r, black.g, black.b, black.a);
  SDL_RenderClear(renderer_.get());
  if (SDL_Texture* texture = front_.texture.get()) {
    const SDL_Rect box = place();
    if (front_.has_alpha) draw_checks(box);
    const bool shows_pixels = box.w == front_.width || box.w >= 2 * front_.width;
    SDL_SetTextureScaleMode(texture, shows_pixels ? SDL_ScaleModeNearest : SDL_ScaleModeLinear);
    SDL_SetTextureBlendMode(texture, front_.has_alpha ? SDL_BLENDMODE_BLEND : SDL_BLENDMODE_NONE);
    SDL_RenderCopy(renderer_.get(), texture, nullptr, &box);
  }
  captions_->draw(top, bottom, size());
  SDL_RenderPresent(renderer_.get());
}

Image Window::picture() const {
  if (!front_.texture) fail(Error::Kind::file, "there is no picture to save yet");
  // A streaming texture cannot be read, but a copy of it can.
  const Texture copy(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_TARGET,
                                       front_.width, front_.height));
  Image image(front_.width, front_.height, front_.has_alpha ? Format::rgba : Format::rgbx);
  SDL_SetTextureScaleMode(front_.texture.get(), SDL_ScaleModeNearest);
  SDL_SetTextureBlendMode(front_.texture.get(), SDL_BLENDMODE_NONE);
  const bool is_read = copy && SDL_SetRenderTarget(renderer_.get(), copy.get()) == 0 &&
                       SDL_RenderCopy(renderer_.get(), front_.texture.get(), nullptr, nullptr) == 0 &&
                       SDL_RenderReadPixels(renderer_.get(), nullptr, SDL_PIXELFORMAT_RGBA32, image.data(),
                                            4 * front_.width) == 0;
  SDL_SetRenderTarget(renderer_.get(), nullptr);
  check_sdl(is_read, "read the picture");
  return image;
}

void Window::fit_picture() {
  if (size().x != fitted_.x || size().y != fitted_.y) return;
  fitted_ = size_for(front_.width, front_.height);
  SDL_SetWindowSize(window_.get(), fitted_.x, fitted_.y);
}

void Window::toggle_fullscreen() {
  const bool is_full = (SDL_GetWindowFlags(window_.get()) & SDL_WINDOW_FULLSCREEN) != 0;
  SDL_SetWindowFullscreen(window_.get(), is_full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

void Window::set_title(const std::string& title) {
  if (title != SDL_GetWindowTitle(window_.get())) SDL_SetWindowTitle(window_.get(), title.c_str());
}

SDL_Point Window::pixel_at(int x, int y) const {
  const SDL_Rect box = place();
  const auto along = [](int offset, int shown, int pixels) {
    return std::clamp(static_cast<int>((offset + 0.5) * pixels / shown), 0, pixels - 1);
  };
  return {along(x - box.x, box.w, front_.width), along(y - box.y, box.h, front_.height)};
}

double Window::refresh_rate() const {
  SDL_DisplayMode mode{};
  SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window_.get()), &mode);
  return mode.refresh_rate > 0 ? mode.refresh_rate : 60;
}

SDL_Point Window::size() const {
  SDL_Point size{};
  SDL_GetWindowSize(window_.get(), &size.x, &size.y);
  return size;
}

SDL_Rect Window::place() const {
  const auto [width, height] = size();
  const double scale =
      std::min(static_cast<double>(width) / front_.width, static_cast<double>(height) / front_.height);
  const int w = std::max(static_cast<int>(std::lround(front_.width * scale)), 1);
  const int h = std::max(static_cast<int>(std::lround(front_.height * scale)), 1);
  return {(width - w) / 2, (height - h) / 2, w, h};
}

void Window::draw_checks(const SDL_Rect& box) const {
  fill(renderer_.get(), box, dark_check);
  for (int y = 0; y < box.h; y += check_side) {
    for (int x = y % (2 * check_side); x < box.w; x += 2 * check_side) {
      fill(renderer_.get(),
           {box.x + x, box.y + y, std::min(check_side, box.w - x), std::min(check_side, box.h - y)},
           light_check);
    }
  }
}

}  // namespace pf::cli
