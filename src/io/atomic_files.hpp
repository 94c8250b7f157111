// Writes files so that all of them appear whole, or none.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "io/files.hpp"
#include "pixfuse/error.hpp"

namespace pf::io {

/// Whoever was reading the only output has gone.
struct PipeClosed : Error {
  using Error::Error;
};

/// No place changes before `commit`, but for streams, which are written directly. Errors name the place.
class AtomicFiles {
 public:
  explicit AtomicFiles(std::span<const Place> places);
  ~AtomicFiles();

  /// Lets `fill` add to one file, and flushes it.
  void write(std::size_t index, const std::function<void(std::FILE*)>& fill);
  void commit();

 private:
  class Pending;

  std::vector<std::unique_ptr<Pending>> files_;
};

/// Removes the hidden files that are being written, and lets no more appear. The process has to end next.
void abandon_unfinished_files();

}  // namespace pf::io
