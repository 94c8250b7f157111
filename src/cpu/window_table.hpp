// The taps of a window, worked out for one job.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "cpu/band.hpp"
#include "cpu/code.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

/// A window's program in two parts. Both read the output's index and the tap's number from streams, so
/// that they run for no tap that does not exist, whose loads might go astray.
struct WindowCode {
  WindowCode(const plan::Window& window, std::span<const plan::Port> gathered);

  Code extent, weight;
  bool normalize;
  std::optional<int> whole_total;
};

struct WindowTable {
  int first = 0, end = 0;           ///< The outputs that it covers.
  std::vector<Tap> taps;            ///< Their indices are clamped to the source.
  std::vector<std::size_t> starts;  ///< Of each output's taps, and then the end of the last one's.
  std::vector<float> scales;
  int reach = 0;  ///< The most taps that an output has.

  [[nodiscard]] Sum operator[](std::ptrdiff_t output) const {
    const std::ptrdiff_t i = output - first;
    return {{taps.data() + starts[i], taps.data() + starts[i + 1]}, scales[i]};
  }
};

WindowTable tabulate(const WindowCode& code, const device::Job& job, int source_size, int first, int end);

/// Fewer unread columns than this are quicker to compute than to step over.
inline constexpr int min_skipped_columns = 2 * block;

/// Lays the source columns that taps read side by side, and renumbers the taps to match.
std::vector<Band::Run> close_gaps(WindowTable& table);

/// Leaves out the f32 taps of weight 0. An output's first tap may then lie before the last output's.
void drop_zeros(WindowTable& table);

}  // namespace pf::cpu
