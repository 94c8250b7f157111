// Images of our own that are laid out like a caller's, so that timing a run touches nothing of theirs.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "measure/scheduled_run.hpp"

namespace pf::measure {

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

  [[nodiscard]] int sets() const { return count(sets_); }
  [[nodiscard]] Call operator[](int set) const { return call_with(set, sets_[set].options); }
  /// With other options, made from that set's own.
  [[nodiscard]] Call call_with(int set, const RunOptions& options) const {
    return {{sets_[set].main, is_list_}, sets_[set].output, options};
  }

 private:
  struct Set {
    std::vector<ConstView> main;
    View output;
    RunOptions options;
  };

  std::vector<std::shared_ptr<void>> memory_;
  std::vector<Set> sets_;
  bool is_list_;
};

}  // namespace pf::measure
