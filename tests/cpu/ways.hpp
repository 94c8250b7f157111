// Holds a run on the CPU to the reference, and checks which of the back end's loops it takes.
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "cpu/loops.hpp"
#include "support/random_cases.hpp"

namespace pf::test {

inline constexpr Format two_bytes{.order = "ya", .alpha = Alpha::none};
inline constexpr Format four_bytes{.order = "rgba", .alpha = Alpha::none};
inline constexpr Format three_planes{.order = "rgb", .layout = Layout::planar};
inline constexpr std::array byte_formats{Format::gray8, two_bytes, Format::rgb24, four_bytes, three_planes};

/// For a way that the scalar target has not. There, any will do.
inline std::string_view with_vectors(std::string_view way) { return cpu::vector_lanes() > 1 ? way : ""; }

/// `way` is what `explain` has to say of it. A run that keeps its shape is also made in place.
inline void expect_way(std::string_view way, const std::string& text, const Shape& input,
                       std::optional<Format> output = {}) {
  Case run = make_case(text, input, output.value_or(input.format), 1);
  const auto view_of = [](Canvas& canvas) { return placed(canvas, canvas.bytes.data(), Device::cpu()); };
  EXPECT_THAT(
      Pipeline::parse(text).explain(view_of(run.input), view_of(run.output), {.device = Device::cpu()}),
      testing::HasSubstr(std::string(way)))
      << text;
  EXPECT_TRUE(equals_reference(run, Device::cpu()));
  if (run.output.layout.shape() != input) return;
  run.output = run.input;
  run.in_place = true;
  EXPECT_TRUE(equals_reference(run, Device::cpu()));
}

/// The same for a region that starts at that column, and leaves out a row and a column on its other sides.
inline void expect_region(const std::string& text, const Shape& input, int left,
                          std::optional<Format> output = {}) {
  const Case run = make_case(text, input, output.value_or(input.format), 1);
  const Box region{left, 1, run.output.layout.width - left - 1, run.output.layout.height - 2};
  EXPECT_TRUE(
      equals_reference(run, Memory::pageable, Memory::pageable, {.device = Device::cpu(), .region = region}));
}

}  // namespace pf::test
