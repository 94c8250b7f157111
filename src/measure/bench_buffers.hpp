// Images of our own that are laid out like a caller's, so that timing a run touches nothing of theirs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/request.hpp"

namespace pf::api {

/// The arguments of a run.
struct Call {
  MainInput input;
  View output;
  RunOptions options;
};

enum class Memory : std::uint8_t { gpu, pinned, pageable };

enum class Pixels : std::uint8_t {
  noise,
  callers,  ///< Copies of the caller's, where the view has any.
};

class BenchBuffers {
 public:
  /// Makes `sets` copies of the call, with each view in the memory that `where` gives for the original.
  BenchBuffers(const Call& original, int sets, Device device, Pixels pixels,
               const std::function<Memory(const ConstView&)>& where);

  /// The bytes that one set takes.
  static std::size_t bytes_of(const Call& call);

  [[nodiscard]] int sets() const { return count(calls_); }
  [[nodiscard]] const Call& operator[](int set) const { return calls_[set]; }

 private:
  std::vector<std::shared_ptr<void>> memory_;
  std::vector<std::vector<ConstView>> main_inputs_;
  std::vector<Call> calls_;
};

}  // namespace pf::api
