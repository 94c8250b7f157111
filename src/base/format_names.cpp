// Formats to and from text.
#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"

namespace pf {
namespace {

/// ffmpeg's pix_fmt names, without their "le", and the names of Format's constants.
constexpr auto aliases = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"gray", "u8 y"},
    {"gray8", "u8 y"},
    {"gray10", "u16 y 10-bit"},
    {"gray12", "u16 y 12-bit"},
    {"gray14", "u16 y 14-bit"},
    {"gray16", "u16 y"},
    {"grayf16", "f16 y"},
    {"grayf32", "f32 y"},
    {"grayi32", "i32 y"},
    {"ya8", "u8 ya"},
    {"ya16", "u16 ya"},
    {"rgb24", "u8 rgb"},
    {"bgr24", "u8 bgr"},
    {"rgb0", "u8 rgbx"},
    {"bgr0", "u8 bgrx"},
    {"0rgb", "u8 xrgb"},
    {"0bgr", "u8 xbgr"},
    {"rgb48", "u16 rgb"},
    {"bgr48", "u16 bgr"},
    {"rgba64", "u16 rgba"},
    {"bgra64", "u16 bgra"},
    {"rgbf16", "f16 rgb"},
    {"rgbaf16", "f16 rgba"},
    {"rgbf32", "f32 rgb"},
    {"rgbaf32", "f32 rgba"},
    {"gbrp", "u8 gbr planar"},
    {"gbrap", "u8 gbra planar"},
    {"gbrp10", "u16 gbr planar 10-bit"},
    {"gbrp12", "u16 gbr planar 12-bit"},
    {"gbrp14", "u16 gbr planar 14-bit"},
    {"gbrp16", "u16 gbr planar"},
    {"gbrpf32", "f32 gbr planar"},
    {"x2rgb10", "u16 rgb packed 0x3ff00000 0xffc00 0x3ff"},
    {"x2bgr10", "u16 rgb packed 0x3ff 0xffc00 0x3ff00000"},
});

std::string_view expand_alias(std::string_view name) {
  for (const auto& [alias, words] : aliases) {
    if (name == alias || name == std::string(alias) + "le") return words;
  }
  return name;
}

/// Sets the field of `format` that `word` speaks of. False if it speaks of none.
bool apply_word(const std::string& word, Format& format) {
  const auto reads = [&](std::size_t from, std::string_view suffix, auto& field, auto base) {
    std::istringstream digits(word.substr(from));
    std::string rest;
    return digits >> base >> field && (std::getline(digits, rest), rest == suffix);
  };
  if (const auto* type = std::ranges::find(type_names, word); type != type_names.end()) {
    format.type = static_cast<SampleType>(type - type_names.begin());
  } else if (const auto* layout = std::ranges::find(layout_names, word); layout != layout_names.end()) {
    format.layout = static_cast<Layout>(layout - layout_names.begin());
  } else if (word == "premultiplied" || word == "no-alpha") {
    format.alpha = word == "no-alpha" ? Alpha::none : Alpha::premultiplied;
  } else if (word.size() <= 4 && is_valid(Order(word))) {
    format.order = Order(word);
  } else if (word.starts_with("0x")) {
    auto* const unset = std::ranges::find(format.masks, 0U);
    return unset != format.masks.end() && reads(2, "", *unset, std::hex);
  } else {
    return reads(0, "-bit", format.bits, std::dec);
  }
  return true;
}

}  // namespace

Format Format::parse(std::string_view name) {
  std::istringstream words{std::string(expand_alias(lowercase(name)))};
  Format format;
  bool understood = false;
  for (std::string word; words >> word;) {
    understood = apply_word(word, format);
    if (!understood) break;
  }
  if (!understood) {
    std::vector<std::string_view> names{"rgba", "bgra", "argb", "abgr"};
    for (const auto& alias : aliases) names.push_back(alias.first);
    fail(Error::Kind::view, "unknown format '{}'{}", name, suggestion(name, names));
  }
  validate(format);
  return format;
}

std::string Format::name() const {
  std::string text = fmt::format("{} {}", type_names.at(static_cast<int>(type)), order.letters());
  if (layout != Layout::interleaved) text += fmt::format(" {}", layout_names.at(static_cast<int>(layout)));
  if (layout == Layout::packed) {
    text += fmt::format(" {:#x}", fmt::join(masks.begin(), masks.begin() + channels(), " "));
  }
  if (bits != 0) text += fmt::format(" {}-bit", bits);
  if (alpha != Alpha::straight) text += alpha == Alpha::none ? " no-alpha" : " premultiplied";
  return text;
}

}  // namespace pf
