// Ops that choose types and layouts, or say what samples mean.
#include <algorithm>
#include <span>

#include "base/formats.hpp"
#include "base/strings.hpp"
#include "base/yuv_names.hpp"
#include "ops/codec.hpp"
#include "ops/op.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

void check_order(const Args& args) {
  if (!args.has("order")) return;
  const std::string& letters = args.word("order");
  if (letters.size() <= 4 && is_valid(Order(letters))) return;
  std::vector<std::string_view> words(type_names.begin(), type_names.end());
  words.insert(words.end(), {"interleaved", "planar", "rgb", "bgr", "rgba", "bgra", "argb", "abgr", "bgrx"});
  words.insert(words.end(), yuv_names.begin(), yuv_names.end());
  args.where("order").fail("'{}' is no type, layout or channel order{}", letters, suggestion(letters, words));
}

bool has_any(const Args& args, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return args.has(name); });
}

bool names_yuv(const Args& args) { return has_any(args, {"yuv", "matrix", "range", "siting"}); }
bool names_samples(const Args& args) { return has_any(args, {"type", "layout", "order", "bits"}); }

void check_to(const Args& args) {
  check_order(args);
  if (names_yuv(args) && (names_samples(args) || !args.flag("scale"))) {
    args.where().fail(
        "a YUV format has its own type, layout, order and bits; give it alone or with its tags");
  }
}

/// A YUV tag, whose first name stands for unspecified.
Parameter tag_parameter(std::string_view name, std::string_view doc,
                        std::span<const std::string_view> names) {
  return {.name = name,
          .type = Type::word,
          .doc = doc,
          .optional = true,
          .words = {names.begin() + 1, names.end()}};
}

Format yuv_target_of(const Picture& in, const Args& args) {
  Format format = args.has("yuv") ? inherit_tags(Format::parse(args.word("yuv")), in.format) : in.format;
  if (!format.is_yuv()) {
    args.where().fail("{} has no matrix, range or siting; name a YUV format too, as in to(nv12, bt709)",
                      format.name());
  }
  if (args.has("matrix")) format.matrix = static_cast<YuvMatrix>(1 + args.choice("matrix"));
  if (args.has("range")) format.range = static_cast<YuvRange>(1 + args.choice("range"));
  if (args.has("siting")) format.siting = static_cast<ChromaSiting>(1 + args.choice("siting"));
  return format;
}

/// The format that `to` names, filled out from the picture's own.
Format target_of(const Picture& in, const Args& args) {
  Format format = names_samples(args) ? without_yuv(in.format) : in.format;
  if (args.has("type")) {
    format = with_type(format, static_cast<SampleType>(args.choice("type")));
    // Class numbers stay so in any type of integers. True becomes full scale instead.
    format.labels = false;
    format.labels = holds_labels(in.format) && in.format.type != SampleType::boolean &&
                    !holds_labels(format) && !holds_floats(format);
  }
  if (format.layout == Layout::packed && (args.has("layout") || args.has("order"))) {
    format = with_type(format, format.type);
  }
  if (args.has("layout")) {
    format.layout = static_cast<Layout>(args.choice("layout"));
    if (format.layout == Layout::planar && in.layers() == 1) format.order = standard_order(format.channels());
  }
  if (args.has("order")) {
    const std::string& letters = args.word("order");
    if (in.layers() > 1)
      args.where("order").fail("the image has {} channels and no colours; choose some with swizzle",
                               in.layers());
    format = with_order(format, Order(letters));
    if (format.channels() < 3 && in.channels() >= 3) {
      args.where("order").fail("order {} has no room for colour; put gray or swizzle first", letters);
    }
    if (has_channel_a(format) && !has_channel_a(in.format) && !has_full_scale(format)) {
      args.where("order").fail("{} has no value for an opaque alpha; add one with swizzle",
                               type_name(format));
    }
  }
  if (args.has("bits")) {
    const double bits = args.number("bits").pin();
    if (format.type != SampleType::u16 || bits < 9 || bits > 16) {
      args.where("bits").fail("bits goes with u16, and is from 9 to 16");
    }
    format = with_type(format, format.type);
    format.bits = bits == 16 ? 0 : static_cast<int>(bits);
  }
  return format;
}

Op to() {
  return {.name = "to",
          .doc =
              "Sets the type, layout and channel order of the result. A type rounds at this point of the "
              "chain: integers turn NaN to 0, clamp and round half to even. bool is true unless a sample is "
              "0, and true "
              "is full scale. to(planar) gives RGB order unless "
              "told. An order may add an opaque alpha, drop alpha, or spread grey over R, G and B. "
              "to(nv12) and the like name a YUV format, which rounds and subsamples only when it is stored.",
          .args = {{.name = "type",
                    .type = Type::word,
                    .doc = "the sample type",
                    .optional = true,
                    .words = {type_names.begin(), type_names.end()}},
                   {.name = "layout",
                    .type = Type::word,
                    .doc = "how samples lie in memory",
                    .optional = true,
                    .words = {layout_names[0], layout_names[1]}},
                   {.name = "order",
                    .type = Type::word,
                    .doc = "the channels in memory, such as bgr, argb or bgrx",
                    .optional = true},
                   {.name = "scale",
                    .type = Type::flag,
                    .doc = "false keeps a sample's number, not its fraction of full scale, as labels and "
                           "integers other than u8 and u16 always do",
                    .fallback = "true"},
                   {.name = "bits",
                    .doc = "how many bits of a u16 are used",
                    .optional = true,
                    .domain = Domain::counting},
                   {.name = "yuv",
                    .type = Type::word,
                    .doc = "a YUV format, in place of all the above",
                    .optional = true,
                    .words = {yuv_names.begin(), yuv_names.end()}},
                   tag_parameter("matrix", "the YUV matrix", yuv_matrix_names),
                   tag_parameter("range", "the range of YUV codes", yuv_range_names),
                   tag_parameter("siting", "where chroma samples lie", chroma_siting_names)},
          .takes = Takes::anything,
          .keeps_colors = true,
          .drops_alpha =
              [](const Args& args) {
                return args.has("yuv") ||
                       (args.has("order") && args.word("order").find('a') == std::string::npos);
              },
          .check = check_to,
          .build =
              [](const Picture& in, const Args& args) {
                if (names_yuv(args)) return rearrange_as_yuv(in, yuv_target_of(in, args));
                const Format format = target_of(in, args);
                const bool rounds = args.has("type") || args.has("bits");
                return rounds ? convert(in, format, args.flag("scale")) : rearrange(in, format);
              }};
}

Op labels() {
  return {.name = "labels",
          .doc =
              "Marks the samples as class numbers. Resizes and warps then take the nearest sample, fill is a "
              "class number, and ops that would blend refuse. At the start of a pipeline, it takes the "
              "indices of a "
              "palette image.",
          .takes = Takes::anything,
          .build = [](const Picture& in, const Args&) { return as_labels(in); }};
}

}  // namespace

std::vector<Op> format_ops() { return {to(), labels()}; }

}  // namespace pf::ops
