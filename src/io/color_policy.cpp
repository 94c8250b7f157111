// A conversion joins the job's pipeline, and so fuses with it. It goes first, except that HDR is taken to SDR
// last: the ops then see what they would for an output that holds HDR.
#include "io/color_policy.hpp"

#include <algorithm>

#include "api/internal.hpp"
#include "io/icc.hpp"

namespace pf::io {

ColorPolicy::ColorPolicy(Pipeline pipeline, const InputOptions& options)
    : pipeline_(std::move(pipeline)),
      asked_(options.profile.empty() ? std::nullopt : std::optional(color_tags_named(options.profile))),
      names_spaces_(api::uses_op(pipeline_, "colorspace") || api::uses_op(pipeline_, "tonemap")) {}

ColorPlan ColorPolicy::carrying(const FrameReader& reader) const {
  const ColorTags source = color_tags_of(reader.decoded().metadata);
  const auto declares = [&](std::string_view name) {
    return std::ranges::count(declared_, name, &NamedArgument::name) != 0;
  };
  // Without tags, only deep samples can be HDR.
  const bool tells_tonemap = api::uses_op(pipeline_, "tonemap") &&
                             (asked_ || source != ColorTags{} || reader.view().format.type == SampleType::u8);
  const bool tells_space = tells_tonemap && declares(source_space_param);
  const bool needs_srgb = icc::is_for_inks(source.icc) || (tells_space && !hdr_of(source));
  ColorPlan plan = converting_first(reader, asked_.value_or(needs_srgb ? ColorTags{} : source));

  const std::optional<Hdr> hdr = hdr_of(plan.working);
  const ColorSpace space = hdr ? hdr->space : cicp_of(plan.working.chunks).value_or(ColorSpace{});
  if (tells_space)
    plan.params.push_back({std::string(source_space_param), std::array{space.primaries, space.transfer}});
  if (tells_tonemap && hdr && declares(source_peak_param))
    plan.params.push_back({std::string(source_peak_param), hdr->peak_nits});
  return plan;
}

std::optional<ColorPlan> ColorPolicy::in_srgb(const FrameReader& reader, const ColorPlan& plan) const try {
  if (plan.result == ColorTags{} || asked_ || names_spaces_ || !api::keeps_color_meaning(pipeline_))
    return std::nullopt;
  if (!hdr_of(plan.working) || !plan.palette.empty() || !api::has_one_output(pipeline_))
    return converting_first(reader, {});
  return ColorPlan{joined(color_conversion(plan.working, {}, Format::rgb48), true), {}, plan.working};
} catch (const Error&) {
  return std::nullopt;  // The writer notes that the tags are dropped.
}

std::shared_ptr<const Pipeline> ColorPolicy::for_further(std::string_view name, const Decoded& file,
                                                         const ColorPlan& plan) const try {
  const ColorTags own = color_tags_of(file.metadata);
  const Format& format = file.image.format();
  // A grey mask often has a profile, which says nothing of its numbers.
  const bool is_tagged_color = own != ColorTags{} && format.channels() >= 3 && pipeline_.takes_input();
  const bool is_picture = file.axes.empty() && api::blends_input(pipeline_, name);
  return is_picture || is_tagged_color || icc::is_for_inks(own.icc)
             ? color_conversion(own, plan.working, format)
             : nullptr;
} catch (const Error&) {
  return nullptr;  // Viewers ignore a damaged profile too.
}

ColorPlan ColorPolicy::converting_first(const FrameReader& reader, const ColorTags& to) const {
  const Metadata& metadata = reader.decoded().metadata;
  const ColorTags from = color_tags_of(metadata);
  if (!metadata.palette.empty())
    return {pipeline_, {}, to, to, converted_palette(metadata.palette, from, to)};
  return {
      joined(reader.place() ? color_conversion(from, to, reader.view().format) : nullptr, false), {}, to, to};
}

Pipeline ColorPolicy::joined(const std::shared_ptr<const Pipeline>& conversion, bool goes_last) const {
  if (!conversion) return pipeline_;
  std::string key;
  append_key(key, conversion.get(), goes_last);
  const auto join = [&] {
    const Pipeline both = goes_last ? pipeline_ | *conversion : *conversion | pipeline_;
    return LruCache<const Joined>::Made{std::make_shared<Joined>(conversion, both)};
  };
  return joined_.get(key, join)->second;
}

}  // namespace pf::io
