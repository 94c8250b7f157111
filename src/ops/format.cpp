// Ops that choose channels, types and layouts.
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

Value swizzled(char letter, const Pixel& p, const Picture& in, const Location& where) {
  const bool has_a = p.size() % 2 == 0;
  const bool is_color = p.size() >= 3;
  if (const std::size_t c = std::string_view("rgb").find(letter); c < 3) return p[is_color ? c : 0];
  if (letter == 'y' && !is_color) return p[0];
  if (letter == 'a' && has_a) return p.back();
  if (letter == '0' || letter == '1')
    return in.is_integer() ? Value(letter - '0') : to_float(Value(letter - '0'));
  if (letter == 'a') where.fail("the image has no alpha; write 1 for an opaque one");
  where.fail("a colour image has no channel y; gray makes one");
}

void check_swizzle(const Args& args) {
  const std::string& letters = args.word("channels");
  const Location& where = args.where("channels");
  if (letters.empty() || letters.size() > 4)
    where.fail("swizzle takes 1 to 4 letters, not {}", letters.size());
  if (letters.find_first_not_of("rgbay01") != std::string::npos) {
    where.fail("swizzle takes the letters r, g, b, a, y, 0 and 1");
  }
}

Op swizzle() {
  return {
      .name = "swizzle",
      .doc =
          "Makes a new pixel from a letter for each channel. swizzle(bgr) swaps red and blue, swizzle(g) "
          "keeps green alone and swizzle(rgb1) adds an opaque alpha. On grey, r, g, b and y all mean "
          "the grey. To change only the order in memory, use to.",
      .args = {{.name = "channels", .type = Type::word, .doc = "one to four of r, g, b, a, y, 0 and 1"}},
      .takes = Takes::anything,
      .drops_alpha = [](const Args& args) { return args.word("channels").find('a') == std::string::npos; },
      .check = check_swizzle,
      .build =
          [](const Picture& in, const Args& args) {
            return map(in, [&](const Pixel& p) {
              Pixel out;
              for (const char letter : args.word("channels")) {
                out.push_back(swizzled(letter, p, in, args.where("channels")));
              }
              return out;
            });
          }};
}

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
  if (args.has("type")) format = with_type(format, static_cast<SampleType>(args.choice("type")));
  if (format.layout == Layout::packed && (args.has("layout") || args.has("order"))) {
    format = with_type(format, format.type);
  }
  if (args.has("layout")) {
    format.layout = static_cast<Layout>(args.choice("layout"));
    if (format.layout == Layout::planar) format.order = standard_order(format.channels());
  }
  if (args.has("order")) {
    const std::string& letters = args.word("order");
    format = with_order(format, Order(letters));
    if (format.channels() < 3 && in.channels() >= 3) {
      args.where("order").fail("order {} has no room for colour; put gray or swizzle first", letters);
    }
    if (format.channels() % 2 < in.channels() % 2 && format.type == SampleType::i32) {
      args.where("order").fail("i32 has no value for an opaque alpha; add one with swizzle");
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
  return {
      .name = "to",
      .doc =
          "Sets the type, layout and channel order of the result. A type rounds at this point of the "
          "chain: integers turn NaN to 0, clamp and round half to even. to(planar) gives RGB order unless "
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
                .doc = "false keeps a sample's number, not its fraction of full scale, as i32 always does",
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

}  // namespace

std::vector<Op> format_ops() { return {swizzle(), to()}; }

}  // namespace pf::ops
