// Writes several files so that all of them appear, or none.
#pragma once

#include <cstdio>
#include <functional>
#include <span>

#include "io/files.hpp"

namespace pf::cli {

/// Whoever was reading the only output has gone, which ends a run quietly.
struct PipeClosed : std::exception {};

/// A file that has not yet taken its place's name, or a stream.
struct Draft {
  io::Place place;
  std::FILE* file = nullptr;
  bool is_alone = true;

  /// Lets `fill` add to the file, and flushes it. Errors name the place.
  void write(const std::function<void(std::FILE*)>& fill) const;
};

/// No place changes, streams aside, until `fill` has returned.
void write_together(std::span<const io::Place> places,
                    const std::function<void(std::span<const Draft>)>& fill);

}  // namespace pf::cli
