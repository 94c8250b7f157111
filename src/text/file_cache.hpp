// Reads each file that a text names once, however many of its stages name it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "text/script.hpp"

namespace pf::text {

class FileCache {
 public:
  /// The files given, which have to outlive it, take the place of those on disk.
  explicit FileCache(const Files& given) : given_(given) {}

  /// The stage's file, as its op reads it.
  std::shared_ptr<const ops::HeldFile> get(const Stage& stage);

 private:
  const Files& given_;
  std::map<std::pair<const ops::Op*, std::string>, std::shared_ptr<const ops::HeldFile>> read_;
};

}  // namespace pf::text
