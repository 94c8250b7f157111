// A library opened at run time.
#pragma once

#include <dlfcn.h>

#include <string>
#include <utility>

#include "base/fail.hpp"

namespace pf {

/// It is never closed: such libraries start threads that outlive any owner.
class SharedLibrary {
 public:
  /// Its errors are of that kind, and give the loader's reason.
  explicit SharedLibrary(std::string path, Error::Kind kind = Error::Kind::device)
      : path_(std::move(path)), kind_(kind), handle_(dlopen(path_.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) fail(kind_, "{}", dlerror());
  }

  template <class Signature>
  Signature* function(const char* name) const {
    void* const address = dlsym(handle_, name);
    if (address == nullptr) fail(kind_, "{} is too old: it lacks {}", path_, name);
    return reinterpret_cast<Signature*>(address);
  }

 private:
  std::string path_;
  Error::Kind kind_;
  void* handle_;
};

}  // namespace pf
