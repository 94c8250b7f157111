// Formats to and from text.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <sstream>
#include <tuple>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/yuv_names.hpp"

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
    {"nv12", "u8 yuv semiplanar 4:2:0"},
    {"nv21", "u8 yvu semiplanar 4:2:0"},
    {"p010", "u16 yuv semiplanar 10-bit high 4:2:0"},
    {"yuv420p", "u8 yuv planar 4:2:0"},
    {"yuv422p", "u8 yuv planar 4:2:2"},
    {"yuv444p", "u8 yuv planar 4:4:4"},
    {"yuv420p10", "u16 yuv planar 10-bit 4:2:0"},
    {"yuv422p10", "u16 yuv planar 10-bit 4:2:2"},
    {"yuv444p10", "u16 yuv planar 10-bit 4:4:4"},
    {"yuyv422", "u8 yuyv 4:2:2"},
    {"uyvy422", "u8 uyvy 4:2:2"},
});

/// An alias can only be the first word.
std::string expand_alias(const std::string& text) {
  const std::string first = text.substr(0, text.find(' '));
  for (const auto& [alias, words] : aliases) {
    if (first == alias || first == std::string(alias) + "le")
      return std::string(words) + text.substr(first.size());
  }
  return text;
}

/// Sets `field` to the value that has this name, if one has.
template <class Enum>
bool choose(std::string_view word, std::span<const std::string_view> names, Enum& field) {
  const auto found = std::ranges::find(names, word);
  if (found != names.end()) field = static_cast<Enum>(found - names.begin());
  return found != names.end();
}

bool apply_yuv_word(std::string_view word, Format& format) {
  if (word == "yuv" || word == "yvu" || word == "yuyv" || word == "uyvy") {
    format.order = word;
  } else if (word == "high") {
    format.high_bits = true;
  } else if (word == "top-left") {
    format.siting = ChromaSiting::top_left;
  } else {
    return choose(word, subsampling_names, format.subsampling) ||
           choose(word, yuv_matrix_names, format.matrix) || choose(word, yuv_range_names, format.range) ||
           choose(word, chroma_siting_names, format.siting) ||
           choose(word, chroma_filter_names, format.chroma);
  }
  return true;
}

/// The name of a YUV format, from the words that it shares with other formats.
std::string yuv_name(const Format& format, std::string text) {
  const auto append = [&](std::span<const std::string_view> names, auto value) {
    const auto index = static_cast<std::size_t>(value);
    if (index < names.size() && !names[index].empty()) text += fmt::format(" {}", names[index]);
  };
  if (format.high_bits) text += " high";
  append(subsampling_names, format.subsampling);
  for (const auto& [alias, words] : aliases) {
    if (text == words) text = alias;
  }
  append(yuv_matrix_names, format.matrix);
  append(yuv_range_names, format.range);
  append(chroma_siting_names, format.siting);
  if (format.chroma != ChromaFilter::linear) append(chroma_filter_names, format.chroma);
  return text;
}

[[noreturn]] void fail_on_tag(std::string_view word) {
  std::vector<std::string_view> tags(chroma_filter_names.begin(), chroma_filter_names.end());
  tags.insert(tags.end(), yuv_matrix_names.begin() + 1, yuv_matrix_names.end());
  tags.insert(tags.end(), yuv_range_names.begin() + 1, yuv_range_names.end());
  tags.insert(tags.end(), chroma_siting_names.begin() + 1, chroma_siting_names.end());
  fail(Error::Kind::view, "unknown YUV tag '{}'{}", word, suggestion(word, tags));
}

/// Sets the field of `format` that `word` speaks of. False if it speaks of none.
bool apply_word(const std::string& word, Format& format) {
  const auto reads = [&](std::size_t from, std::string_view suffix, auto& field, auto base) {
    std::istringstream digits(word.substr(from));
    std::string rest;
    return digits >> base >> field && (std::getline(digits, rest), rest == suffix);
  };
  if (choose(word, type_names, format.type) || choose(word, layout_names, format.layout) ||
      choose(word, alpha_names, format.alpha) || apply_yuv_word(word, format))
    return true;
  if (word.size() <= 4 && is_valid(Order(word))) {
    format.order = Order(word);
  } else if (word == "labels") {
    format.labels = true;
  } else if (int channels = 0; reads(0, "-channel", channels, std::dec)) {
    const Format many = Format::of_channels(channels, format.type);
    std::tie(format.order, format.alpha, format.channel_count) =
        std::tie(many.order, many.alpha, many.channel_count);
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
  std::istringstream words{expand_alias(lowercase(name))};
  Format format;
  bool understood = false;
  for (std::string word; words >> word;) {
    understood = apply_word(word, format);
    if (!understood && format.is_yuv()) fail_on_tag(word);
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
  std::string text = channel_count != 0 ? fmt::format("{} {}-channel", type_name(*this), channel_count)
                                        : fmt::format("{} {}", type_name(*this), order.letters());
  if (layout != Layout::interleaved) text += fmt::format(" {}", layout_names.at(static_cast<int>(layout)));
  if (layout == Layout::packed) {
    text += fmt::format(" {:#x}", fmt::join(masks.begin(), masks.begin() + channels(), " "));
  }
  if (bits != 0) text += fmt::format(" {}-bit", bits);
  if (alpha != Alpha::straight) text += fmt::format(" {}", alpha_names.at(static_cast<int>(alpha)));
  if (labels) text += " labels";
  return is_yuv() ? yuv_name(*this, text) : text;
}

}  // namespace pf
