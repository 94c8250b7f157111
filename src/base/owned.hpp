// Owners for the handles of C libraries.
#pragma once

#include <cstdio>
#include <memory>

namespace pf {

template <auto release>
struct Release {
  void operator()(auto* handle) const { release(handle); }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<Handle, Release<release>>;

/// A file that was written has to be closed by hand, since that can fail.
using File = Owned<std::FILE, std::fclose>;

}  // namespace pf
