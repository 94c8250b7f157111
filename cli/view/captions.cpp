// Finds a font with fontconfig, wraps lines, and draws each on a dark band.
#include "captions.hpp"

#include <fontconfig/fontconfig.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "console.hpp"
#include "count.hpp"

namespace pf::cli {
namespace {

constexpr int font_size = 13, margin = 4;
constexpr SDL_Color ink{255, 255, 255, 255}, band{0, 0, 0, 170}, error_band{130, 0, 0, 235};

TTF_Font* open_monospace() {
  using Pattern = Owned<FcPattern, FcPatternDestroy>;
  const Pattern wanted(FcPatternBuild(nullptr, FC_FAMILY, FcTypeString, "monospace", nullptr));
  if (!wanted || TTF_Init() != 0) return nullptr;
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const Pattern found(FcFontMatch(nullptr, wanted.get(), &result));
  FcChar8* file = nullptr;
  if (!found || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch) return nullptr;
  return TTF_OpenFont(reinterpret_cast<const char*>(file), font_size);
}

/// The bytes of the first `columns` characters. In UTF-8, those that continue one start with the bits 10.
std::size_t prefix_bytes(std::string_view line, int columns) {
  const auto is_past = [&](char byte) { return (byte & 0xC0) != 0x80 && columns-- == 0; };
  return std::ranges::find_if(line, is_past) - line.begin();
}

/// Prose breaks between words.
void wrap(std::string_view line, int columns, std::vector<std::string>& rows) {
  while (!line.empty()) {
    std::size_t end = prefix_bytes(line, columns);
    const std::size_t space = line.rfind(' ', end);
    if (end < line.size() && space != std::string_view::npos && space > 0) end = space;
    rows.emplace_back(line.substr(0, end));
    line.remove_prefix(std::min(line.find_first_not_of(' ', end), line.size()));
  }
}

/// An error's last two lines, its source and a caret under it, slide left until what it marks shows.
std::vector<std::string> lay_out(const std::string& text, int columns) {
  std::vector<std::string> lines, rows;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const int quoted = lines.size() > 2 && text.ends_with(" ^") ? 2 : 0;
  for (int i = 0; i < count(lines); ++i) {
    if (i < count(lines) - quoted) {
      wrap(lines[i], columns, rows);
    } else {
      const int caret = count(lines.back());
      rows.push_back(lines[i].substr(prefix_bytes(lines[i], std::max(caret - 1 - columns * 3 / 4, 0))));
    }
  }
  return rows;
}

}  // namespace

Captions::Captions(SDL_Renderer* renderer) : renderer_(renderer), font_(open_monospace()) {
  if (font_) {
    TTF_SizeUTF8(font_.get(), "0", &advance_, nullptr);
  } else {
    say_note("no font was found, so the window shows no text; install fonts-dejavu-core");
  }
}

void Captions::draw(const std::vector<Caption>& top, const std::vector<Caption>& bottom, SDL_Point window) {
  if (!font_) return;
  drawn_before_ = std::exchange(drawn_, {});
  const int height = TTF_FontHeight(font_.get());
  const std::vector<Caption> upper = rows_of(top, window.x), lower = rows_of(bottom, window.x);
  for (int i = 0; i < count(upper); ++i) draw_row(upper[i], i * height, window.x);
  const int start = std::max(window.y - count(lower) * height, 0);
  for (int i = 0; i < count(lower); ++i) draw_row(lower[i], start + i * height, window.x);
}

std::vector<Caption> Captions::rows_of(const std::vector<Caption>& captions, int width) const {
  const int columns = std::max((width - 2 * margin) / std::max(advance_, 1), 1);
  std::vector<Caption> rows;
  for (const auto& [text, is_error] : captions) {
    for (std::string& row : lay_out(text, columns)) rows.push_back({std::move(row), is_error});
  }
  return rows;
}

void Captions::draw_row(const Caption& row, int y, int window_width) {
  drawn_.insert(drawn_before_.extract(row.text));
  Texture& texture = drawn_[row.text];
  if (!texture) {
    const Owned<SDL_Surface, SDL_FreeSurface> surface(
        TTF_RenderUTF8_Blended(font_.get(), row.text.c_str(), ink));
    texture.reset(SDL_CreateTextureFromSurface(renderer_, surface.get()));
  }
  SDL_Rect box{margin, y, 0, 0};
  SDL_QueryTexture(texture.get(), nullptr, nullptr, &box.w, &box.h);
  fill(renderer_, {0, y, row.is_error ? window_width : box.w + 2 * margin, TTF_FontHeight(font_.get())},
       row.is_error ? error_band : band);
  SDL_RenderCopy(renderer_, texture.get(), nullptr, &box);
}

}  // namespace pf::cli
