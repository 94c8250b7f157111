// libheif, which is opened only once a file needs it: with its codecs it takes longer to load than all the
// rest, and their licences keep it out of the wheel.
#pragma once

#include <libheif/heif.h>

#include <memory>
#include <string_view>

#include "base/shared_library.hpp"

/// HEIF(context_alloc) is that library's heif_context_alloc.
#define HEIF(name) (::pf::io::heif::library().function<decltype(heif_##name)>("heif_" #name))

namespace pf::io::heif {

/// Throws, naming its package, if it is not installed.
const SharedLibrary& library();

template <class Object>
using Handle = std::unique_ptr<Object, void (*)(const Object*)>;
using Context = std::unique_ptr<heif_context, void (*)(heif_context*)>;
using Nclx = std::unique_ptr<heif_color_profile_nclx, void (*)(heif_color_profile_nclx*)>;

inline Context new_context() { return {HEIF(context_alloc)(), HEIF(context_free)}; }

}  // namespace pf::io::heif
