// HDR goes by ops of its own, and all else by way of profiles.
#include "io/color_conversion.hpp"

#include <fmt/core.h>

#include "base/fail.hpp"
#include "base/formats.hpp"
#include "base/lru_cache.hpp"
#include "base/strings.hpp"
#include "io/icc.hpp"
#include "pixfuse/ops.hpp"

namespace pf::io {
namespace {

using Steps = std::optional<Pipeline>;

void append(Steps& steps, const Steps& more) {
  if (more) steps = steps ? *steps | *more : *more;
}

Argument codes_of(const ColorSpace& space) { return std::array{space.primaries, space.transfer}; }

/// Empty for sRGB.
std::string profile_of(const ColorTags& tags) {
  if (!tags.icc.empty() && !hdr_of(tags)) return tags.icc;
  return !hdr_of(tags) && differ_from_srgb(tags.chunks) ? profile_from(tags.chunks, false) : "";
}

Steps steps_between(const ColorTags& from, const ColorTags& to, bool is_grey) {
  const std::optional<Hdr> source = hdr_of(from), target = hdr_of(to);
  if (source == target && source) return std::nullopt;
  Steps steps;
  if (source && !source->is_full_range) steps = contrast(255.0 / 219, 16.0 / 36);
  if (source) {
    append(steps, target ? colorspace(codes_of(source->space), codes_of(target->space))
                         : tonemap(codes_of(source->space), "srgb", source->peak_nits));
  }
  append(steps, icc::conversion(profile_of(from), profile_of(to), is_grey));
  if (target && !source) append(steps, colorspace("srgb", codes_of(target->space)));
  if (target && !target->is_full_range) append(steps, contrast(219.0 / 255, 16.0 / 36));
  return steps;
}

void append_tags(std::string& key, const ColorTags& tags) {
  append_key(key, tags.icc.size(), tags.chunks.size());
  key += tags.icc;
  for (const auto& [name, body] : tags.chunks) key += fmt::format("{}{}:{}", name, body.size(), body);
}

}  // namespace

std::shared_ptr<const Pipeline> color_conversion(const ColorTags& from, const ColorTags& to,
                                                 const Format& image) {
  const bool is_inks = icc::is_for_inks(from.icc);
  const bool has_colors =
      is_inks ? image.channels() == 4 : image.channels() % 2 == 1 || has_alpha(assuming_alpha(image));
  if (from == to || !has_colors || !has_full_scale(image) || image.channel_count != 0) return nullptr;

  constexpr std::size_t max_conversions = 32, max_bytes = 64 << 20, table_bytes = 4 << 20;
  static auto* const kept = [] {
    const ForkGuard fork_guard;
    return new LruCache<const Steps>(max_conversions, max_bytes);
  }();
  const bool is_grey = image.channels() < 3;
  const bool is_premultiplied = has_alpha(image) && image.alpha == Alpha::premultiplied;
  std::string key;
  append_key(key, is_grey, is_premultiplied);
  append_tags(key, from);
  append_tags(key, to);
  const std::shared_ptr<const Steps> steps = kept->get(key, [&] {
    Steps made = steps_between(from, to, is_grey);
    if (made && is_premultiplied) made = unpremultiply() | *made | premultiply();
    return LruCache<const Steps>::Made{std::make_shared<Steps>(made), key.size() + (made ? table_bytes : 0)};
  });
  return *steps ? std::shared_ptr<const Pipeline>(steps, &steps->value()) : nullptr;
}

ColorTags color_tags_named(std::string_view name) {
  const std::optional<ColorSpace> space = color_space_named(lowercase(name));
  if (!space)
    fail(Error::Kind::pipeline, "there is no profile '{}'; use {}", name, one_of(color_space_names()));
  return color_tags_of(*space);
}

std::string converted_palette(std::string_view palette, const ColorTags& from, const ColorTags& to) {
  std::string colors(palette);
  const View view{colors.data(), static_cast<int>(colors.size() / 4), 1, {}, Format::rgba};
  if (const auto conversion = color_conversion(from, to, Format::rgba)) conversion->run(view, view);
  return colors;
}

void convert_colors(Image& image, Metadata& metadata, const ColorTags& to, int threads) {
  const ColorTags from = color_tags_of(metadata);
  if (!metadata.palette.empty()) {
    metadata.palette = converted_palette(metadata.palette, from, to);
  } else if (const auto conversion = color_conversion(from, to, image.format())) {
    image = (*conversion)(image, {.threads = threads});
  }
  retag(metadata, to);
}

}  // namespace pf::io
