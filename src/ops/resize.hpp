// The parts of resize and letterbox: where the scaled image lies, and how it is sampled.
#pragma once

#include <cstdint>
#include <optional>

#include "ops/geometry.hpp"

namespace pf::ops {

enum class Peer : std::uint8_t { pillow, opencv, torch, none };

struct Method {
  Filter filter = Filter::cubic;
  bool antialias = true;
  Scalar a = -0.5;
  Peer like = Peer::none;
};

/// One axis: `source` pixels become `scaled`, which start at `offset` of the output's `size`.
struct Span {
  Scalar source, scaled, size;
  std::optional<Scalar> offset{};  ///< Negative where the output shows only a part.
  /// Source pixels for each scaled one, where a peer takes that from the factor instead of the sizes.
  std::optional<Scalar> given_step{};
  /// Where the source is only a part of the image, which a device number gives.
  struct Part {
    Scalar start, image;
  };
  std::optional<Part> part{};
  Scalar last = scaled - 1;  ///< Made once, so that programs which use it twice share the work.

  [[nodiscard]] Scalar step() const { return given_step.value_or(source / scaled); }

  /// What the host knows `source` and `step` not to exceed.
  [[nodiscard]] Scalar most_source() const { return part ? part->image : source; }
  [[nodiscard]] Scalar most_step() const { return part ? part->image / scaled : step(); }

  /// No weight of a filter that is widened by the step is more. At an edge, a window may have lost some of
  /// its taps.
  [[nodiscard]] Scalar largest_weight() const {
    return ir::min((given_step ? 2.5 : 1.5) / ir::min(step(), source), 1.5);
  }

  // Inside a trace, for the output's index i.

  /// The nearest index of the scaled image.
  [[nodiscard]] Value scaled_index(Value i) const;
  /// The index in the image of one in the source.
  [[nodiscard]] Value in_image(Value index) const { return part ? index + whole(part->start) : index; }
  /// Whether the scaled image reaches there.
  [[nodiscard]] Value covers(Value i) const;
  /// `taps`, or 0 where it does not.
  [[nodiscard]] Value taps_at(Value i, Value taps) const;
};

struct Spans {
  Span x, y;

  [[nodiscard]] const Span& along(ir::Axis axis) const { return axis == ir::Axis::x ? x : y; }
};

enum class Rounding : std::uint8_t { nearest, down };

/// A whole number of pixels, and at least one. Halves go to even.
Scalar rounded_side(const Scalar& side, Rounding rounding);
/// The largest size of the source's shape that fits in the box, and the smallest that covers it.
Extent inside(const Extent& source, const Extent& box, Rounding rounding);
Extent covering(const Extent& source, const Extent& box, Rounding rounding);
Extent smaller(const Extent& a, const Extent& b);
Spans letterbox_spans(const Extent& source, const Extent& box, bool enlarge);
Spans centered_spans(const Extent& source, const Extent& scaled, const Extent& size);
/// For a box of device numbers, which is rounded down, and moved and cut to lie inside the image.
Spans spans_of_part(const Extent& image, const Rectangle& box, const Extent& size);

/// Pixels that the scaled image does not cover are left undefined.
Picture resample(const Picture& in, const Spans& spans, const Method& method);

/// The same with taps that the host computes in double, for the peers' results that depend on how that
/// rounds. Nothing if the method needs no such taps.
std::optional<Picture> resample_by_tables(const Picture& in, const Spans& spans, const Method& method);

}  // namespace pf::ops
