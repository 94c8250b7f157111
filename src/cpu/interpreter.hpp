// Runs Code along rows of pixels, a strip at a time. Each thread has interpreters of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "cpu/code.hpp"
#include "cpu/float_rows.hpp"
#include "cpu/streaming_store.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

/// In this order it travels in two registers.
struct Position {
  std::int64_t x = 0;  ///< Dense images run as one row, which may be longer than an int can count.
  int y = 0;
  int image = 0;
};

/// The bits of a value that is the same for a whole job. `earlier` has those of its operands, by their ids.
std::uint32_t evaluate_fixed(std::span<const ir::Instruction> values, ir::Id id,
                             std::span<const std::uint32_t> earlier, const device::Job& job);

class Columns;

class Interpreter {
 public:
  Interpreter(const Code& code, const device::Job& job);
  Interpreter(Interpreter&&) noexcept;
  ~Interpreter();

  /// From now on, the output ports are written past the cache.
  void stream_outputs();

  /// Points ports at a pixel. They prefetch `rows_ahead` rows below it or, with 0, further along its row.
  void aim(std::span<const Stream> ports, std::span<const device::Plane> planes, Position at, int rows_ahead);
  /// Points channels at a column of successive rows.
  void aim(std::span<const Stream> channels, const FloatRows& rows, int first_row, int column);
  void aim(const Stream& stream, const void* values) { places_[stream.place] = place_of(values); }

  /// Every stream must have been aimed since the last run. The program sees `at` as the first position.
  void run(Position at, std::int64_t pixels);

 private:
  void count_towards_poll();
  void run_strip(int pixels);

  const Code& code_;
  std::span<const device::Plane> gathered_;
  int strip_;
  FloatRows registers_, buffers_;
  std::unique_ptr<Columns> columns_;
  std::vector<StreamingStore> stores_;  // For each output, or for none.
  std::vector<std::uint32_t> scalars_;  // By value, as are the places.
  std::vector<Place> places_;
  Lanes active_;                // Between strips, all pixels of the last one.
  std::vector<Lanes> waiting_;  // Between strips, empty.
  std::uint32_t* overrun_;      // Null unless the code can set it.
  Interruption* interruption_;
  int strips_to_poll_ = 0;
};

}  // namespace pf::cpu
