// A library opened at run time.
#pragma once

#include <dlfcn.h>

#include <string>
#include <utility>

#include "base/fail.hpp"

namespace pf::cuda {

/// It is never closed: NVIDIA's libraries start threads that outlive any owner.
class SharedLibrary {
 public:
  /// Throws a device error with the loader's reason.
  explicit SharedLibrary(std::string path)
      : path_(std::move(path)), handle_(dlopen(path_.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) fail(Error::Kind::device, "{}", dlerror());
  }

  template <class Signature>
  Signature* function(const char* name) const {
    void* const address = dlsym(handle_, name);
    if (address == nullptr) fail(Error::Kind::device, "{} is too old: it lacks {}", path_, name);
    return reinterpret_cast<Signature*>(address);
  }

 private:
  std::string path_;
  void* handle_;
};

}  // namespace pf::cuda
