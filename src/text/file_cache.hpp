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
  FileCache(const Files& given, NativeCode native) : given_(given), native_(native) {}

  /// The stage's file, as its op reads it. Throws for native code, unless that is allowed.
  std::shared_ptr<const ops::HeldFile> get(const Stage& stage);

 private:
  const Files& given_;
  NativeCode native_;
  std::map<std::pair<const ops::Op*, std::string>, std::shared_ptr<const ops::HeldFile>> read_;
};

}  // namespace pf::text
