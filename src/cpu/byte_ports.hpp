// Recognises the heads and tails that the loops of a filter in fixed point can do themselves.
#pragma once

#include <optional>
#include <vector>

#include "cpu/fixed_point_loops.hpp"
#include "device/executable.hpp"

namespace pf::cpu {

/// A byte in each pixel of an input.
struct Pick {
  int port = 0, sample = 0;
};

/// For each channel, if the head only picks them.
std::optional<std::vector<Pick>> picks_of(const plan::Kernel& kernel);

/// For those samples of pixels of that size. Their pairs go to successive layers, of which there are so many.
Unpacking unpacking_of(int pixel_bytes, const std::vector<int>& samples, int layers);

/// A tail that only rounds each channel to a byte, in one port for all or in one each.
class ByteTail {
 public:
  static std::optional<ByteTail> of(const plan::Kernel& kernel);

  /// For each sample of the outputs.
  [[nodiscard]] std::vector<int> channels() const;
  /// Nothing unless the job's numbers are the same for all channels, and suit the loops.
  [[nodiscard]] std::optional<Finish> finish_for(const device::Job& job) const;

  struct Sample {
    int channel = 0;
    Finish::Kind kind = Finish::Kind::words;
    ir::Instruction addend, factor;  ///< Constants or uniforms. Under `shifted`, the second is the shift.
  };

 private:
  std::vector<Sample> samples_;
};

}  // namespace pf::cpu
