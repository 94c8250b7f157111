// Ops that make new channels of any of the old ones.
#include <algorithm>
#include <optional>

#include "base/arithmetic.hpp"
#include "base/strings.hpp"
#include "ir/flow.hpp"
#include "ops/op.hpp"
#include "ops/words.hpp"

namespace pf::ops {
namespace {

using Type = Parameter::Type;

/// A matrix takes so many layers in each Map, which the planner may make a kernel of.
constexpr int columns_at_once = 24;

/// A picture of that many channels. `make` is given the inputs' channels, and the numbers for one of its own:
/// `numbers` says what those are. More than four are made as one, with layered numbers.
Picture map_rows(const Picture& in, const std::vector<ir::NodeId>& inputs, int rows,
                 const std::function<std::vector<Scalar>(int row)>& numbers,
                 const std::function<Value(const Pixel&, const std::vector<Scalar>&, int channel)>& make) {
  std::vector<std::vector<Scalar>> all(rows);
  for (int row = 0; row < rows; ++row) all[row] = numbers(row);
  if (rows > 4) {
    std::vector<Scalar> layered, column(rows);
    for (int i = 0; i < count(all[0]); ++i) {
      std::ranges::transform(all, column.begin(), [&](const auto& row) { return row[i]; });
      layered.push_back(in.graph->host().layered(column));
    }
    all = {layered};
  }
  const auto [width, height] = extent_of(in);
  const ir::NodeId node = in.graph->map(inputs, width, height, [&](const Pixel& channels) {
    Pixel pixel;
    for (const std::vector<Scalar>& row : all) pixel.push_back(make(channels, row, count(pixel)));
    return pixel;
  });
  return in.with_node(node, with_channels(in.format, rows));
}

Value lettered(char letter, const Pixel& p, const Picture& in, const Location& where) {
  const bool has_a = p.size() % 2 == 0;
  const bool is_color = p.size() >= 3;
  if (const std::size_t c = std::string_view("rgb").find(letter); c < 3) return p[is_color ? c : 0];
  if (letter == 'y' && !is_color) return p[0];
  if (letter == 'a' && has_a) return p.back();
  if (letter == '0' || letter == '1') return in.constant(letter - '0');
  if (letter == 'a') where.fail("the image has no alpha; write 1 for an opaque one");
  where.fail("a colour image has no channel y; gray makes one");
}

Picture swizzle_by_letters(const Picture& in, const Args& args) {
  const Location& where = args.where("channels");
  if (in.layers() > 1)
    where.fail("the image has {} channels and no colours; give their numbers, as in swizzle(3, 2, 1)",
               in.layers());
  return map(in, [&](const Pixel& p) {
    Pixel out;
    for (const char letter : args.word("channels")) out.push_back(lettered(letter, p, in, where));
    return out;
  });
}

Picture swizzle_by_numbers(const Picture& in, const Args& args) {
  std::vector<int> chosen;
  for (const Scalar& number : args.numbers("channels")) {
    const double index = number.pin();
    if (index < 0 || index >= in.format.channels() || index != std::floor(index))
      args.where("channels")
          .fail("the image has the channels 0 to {}, and no {}", in.format.channels() - 1, index);
    chosen.push_back(static_cast<int>(index));
  }
  const int channels = count(chosen);
  if (in.layers() > 1 && channels > 4)
    return in.with_node(in.graph->pick(in.node, chosen), with_channels(in.format, channels));

  std::vector<ir::NodeId> inputs{in.node};
  if (in.layers() > 1) {
    inputs.clear();
    for (int& index : chosen)
      inputs.push_back(in.graph->pick(in.node, {std::exchange(index, count(inputs))}));
  }
  Picture out = map_rows(
      in, inputs, channels, [&](int row) { return std::vector<Scalar>(1, chosen[row]); },
      [&](const Pixel& p, const std::vector<Scalar>& index, int c) {
        return channels > 4 ? pick(Value(index[0], ir::Kind::i32), p) : p[chosen[c]];
      });
  const bool ends_in_alpha = has_alpha(assuming_alpha(in.format)) && chosen.back() == in.channels() - 1;
  if (has_channel_a(out.format)) out.format.alpha = ends_in_alpha ? in.format.alpha : Alpha::none;
  return out;
}

void check_swizzle(const Args& args) {
  const Location& where = args.where("channels");
  if (!args.is_word("channels")) {
    if (count(args.numbers("channels")) > max_channels)
      where.fail("an image has at most {} channels", with_commas(max_channels));
    return;
  }
  const std::string& letters = args.word("channels");
  if (letters.empty() || letters.size() > 4)
    where.fail("swizzle takes 1 to 4 letters, not {}; a param goes in brackets", letters.size());
  if (letters.find_first_not_of("rgbay01") != std::string::npos) {
    where.fail("swizzle takes the letters r, g, b, a, y, 0 and 1; a param goes in brackets");
  }
}

Op swizzle() {
  return {
      .name = "swizzle",
      .doc =
          "Makes a new pixel from a letter, or a number, for each channel. swizzle(bgr) swaps red and blue, "
          "swizzle(g) keeps green alone and swizzle(rgb1) adds an opaque alpha. On grey, r, g, b and y all "
          "mean the grey. swizzle(3, 2, 1) takes those channels, counted from 0, and makes any number. To "
          "change only the order in memory, use to.",
      .args = {{.name = "channels",
                .type = Type::gathered,
                .or_word = Parameter::OrWord::letters,
                .doc = "one to four of r, g, b, a, y, 0 and 1, or the channels' numbers"}},
      .takes = Takes::anything,
      .drops_alpha =
          [](const Args& args) {
            return args.is_word("channels") && args.word("channels").find('a') == std::string::npos;
          },
      .check = check_swizzle,
      .build =
          [](const Picture& in, const Args& args) {
            return for_each_word(in, [&](const Picture& part) {
              return args.is_word("channels") ? swizzle_by_letters(part, args)
                                              : swizzle_by_numbers(part, args);
            });
          }};
}

struct MatrixShape {
  int rows;
  int columns;  ///< The channels that it reads. Any further number in a row is added.
};

MatrixShape shape_of(const Picture& in, const Args& args) {
  const int size = count(args.numbers("m"));
  const int columns = in.colors() * in.layers();
  if (args.has("rows")) {
    const int rows = args.number("rows").pin_for_size();
    if (rows > max_channels)
      args.where("rows").fail("an image has at most {} channels", with_commas(max_channels));
    if (size != rows * columns && size != rows * (columns + 1)) {
      args.where("m").fail("{} rows for {} channels take {} or {} numbers, not {}", rows, columns,
                           rows * columns, rows * (columns + 1), size);
    }
    return {rows, columns};
  }
  if ((size == 9 || size == 12) && in.channels() >= 3) return {3, 3};
  if (columns == 1)
    args.where().fail("matrix needs R, G and B; put swizzle(rgb) before it on grey, or give rows=");
  if (columns == 3)
    args.where("m").fail("matrix takes 9 or 12 numbers, not {}; for other shapes, give rows=", size);
  if ((size % columns == 0) == (size % (columns + 1) == 0) || size / (columns + 1) > max_channels) {
    args.where("m").fail("{} numbers are not plainly rows of {}, or of {} with an offset; give rows=", size,
                         columns, columns + 1);
  }
  return {size / (size % columns == 0 ? columns : columns + 1), columns};
}

Picture multiply(const Picture& in, const std::vector<Scalar>& m, const MatrixShape& shape) {
  const std::ptrdiff_t pitch = count(m) / shape.rows;
  const std::vector<ir::NodeId> sources = in.layers() > 1 ? pick_each(in) : std::vector{in.node};
  Picture sums = in;
  for (int first = 0; first < shape.columns; first += columns_at_once) {
    const int columns = std::min(columns_at_once, shape.columns - first);
    std::vector inputs(sources.begin() + first, sources.begin() + first + std::min(columns, count(sources)));
    if (first > 0) inputs.push_back(sums.node);
    const bool has_offset = first == 0 && pitch > shape.columns;
    const auto numbers = [&](int row) {
      std::vector own(m.begin() + row * pitch + first, m.begin() + row * pitch + first + columns);
      if (has_offset) own.push_back(m[row * pitch + shape.columns]);
      return own;
    };
    sums =
        map_rows(in, inputs, shape.rows, numbers, [&](const Pixel& p, const std::vector<Scalar>& row, int c) {
          std::vector<ir::Term> terms;
          if (first > 0) terms.push_back({p[columns + c], 1});
          for (int i = 0; i < columns; ++i) terms.push_back({p[i], row[i]});
          return ir::affine(terms, has_offset ? std::optional(row.back()) : std::nullopt);
        });
  }
  return sums;
}

Picture apply_matrix(const Picture& in, const Args& args) {
  const std::vector<Scalar>& m = args.numbers("m");
  const MatrixShape shape = shape_of(in, args);
  for (int end = shape.columns + 1; count(m) > shape.rows * shape.columns && end <= count(m);
       end += shape.columns + 1)
    args.check_sample("m", m[end - 1], in);
  Picture out = multiply(in, m, shape);
  if (shape.columns == in.format.channels()) {
    if (has_channel_a(out.format)) out.format.alpha = Alpha::none;
    return out;
  }
  if (shape.rows != 1 && shape.rows != 3)
    args.where("rows").fail("{} channels leave no room for the image's alpha; drop it with rgb first",
                            shape.rows);
  const auto [width, height] = extent_of(in);
  const ir::NodeId with_last = in.graph->map({out.node, in.node}, width, height, [&](Pixel both) {
    both.erase(both.begin() + shape.rows, both.end() - 1);
    return both;
  });
  return in.with_node(with_last, with_channels(in.format, shape.rows + 1));
}

Op matrix() {
  return {.name = "matrix",
          .doc =
              "Multiplies the channels by a matrix, and makes one for each row. A row has a number for each "
              "channel, "
              "and perhaps one more, which is added. Alpha passes through.",
          .args = {{.name = "m", .type = Type::gathered, .doc = "by rows; for R, G and B, 9 or 12 numbers"},
                   {.name = "rows",
                    .doc = "needed unless colours have three, or only one shape suits the numbers",
                    .optional = true,
                    .domain = Domain::counting}},
          .build = apply_matrix};
}

}  // namespace

std::vector<Op> channel_ops() { return {swizzle(), matrix()}; }

}  // namespace pf::ops
