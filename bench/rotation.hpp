// Enough copies of a row's buffers that a job finds none of its pixels in the L2 cache.
#pragma once

#include <memory>

#include "contender.hpp"
#include "cuda/driver/gpu.hpp"
#include "cuda/driver/stream.hpp"
#include "frames.hpp"

namespace pf::bench {

/// The sets that fill the L2 cache eight times, and at least two.
int sets_to_defeat_cache(const Frames& frames, const cuda::Specs& specs);

class Rotation {
 public:
  /// Every set starts with `input`.
  Rotation(const Site& site, const Frames& frames, const Bytes& input, int sets);

  [[nodiscard]] int sets() const { return sets_; }

  void call_on_each(const Call& call) const;
  /// Undoes what a job in place has done to the inputs.
  void restore_inputs() const;
  /// The last set's output after `enqueue` has run on fresh buffers.
  [[nodiscard]] Bytes output_of(const std::function<void()>& enqueue) const;

 private:
  [[nodiscard]] std::byte* input(int set) const;
  [[nodiscard]] std::byte* output(int set) const;
  void spread_input() const;

  const cuda::Stream& stream_;
  Frames frames_;
  int sets_;
  std::size_t input_stride_, output_stride_;
  std::shared_ptr<void> inputs_;  // With one set more, which no job touches.
  std::shared_ptr<void> outputs_;
};

}  // namespace pf::bench
