// NPP's functions, and what the contenders that call them share.
#pragma once

#include <memory>

#include "base/arithmetic.hpp"
#include "base/fail.hpp"
#include "contender.hpp"
#include "npp_api.hpp"

namespace pf::bench {

/// One of NPP's functions, which throws when it fails or when this version of NPP lacks it.
template <class... Parameters>
class NppFunction {
 public:
  NppFunction(const SharedLibrary& library, const char* name) : name_(name) {
    try {
      function_ = library.function<npp::Status(Parameters..., npp::Context)>(name);
    } catch (const Error&) {
      function_ = nullptr;
    }
  }

  void operator()(const npp::Context& context, Parameters... arguments) const {
    if (function_ == nullptr) fail(Error::Kind::device, "this version of NPP has no {}", name_);
    if (const npp::Status status = function_(arguments..., context); status < 0)
      fail(Error::Kind::device, "{} failed with status {}", name_, status);
  }

 private:
  const char* name_;
  npp::Status (*function_)(Parameters..., npp::Context);
};

namespace npp {

struct Libraries {
  SharedLibrary nppc;  // First, because the others ask the loader for it by its bare name.
  SharedLibrary nppicc, nppidei, nppif, nppig, npps;
#define PIXFUSE_NPP_IMPORT(name, library, theirs, ...) NppFunction<__VA_ARGS__> name{library, #theirs};
  PIXFUSE_NPP_FUNCTIONS(PIXFUSE_NPP_IMPORT)
#undef PIXFUSE_NPP_IMPORT
};

Context context_of(const Site& site);

inline Size size_of(const Frame& frame) { return {frame.shape.width, frame.shape.height}; }
inline Rect whole(Size size) { return {0, 0, size.width, size.height}; }

struct Temporary {
  int pitch;
  std::shared_ptr<u8> data;
};

inline Temporary temporary(const Site& site, Size size, int channels) {
  const int pitch = round_up(size.width * channels, buffer_alignment);
  return {pitch, allocate<u8>(site, static_cast<std::size_t>(pitch) * size.height)};
}

/// A variant that takes typed pointers.
template <class In = u8, class Out = In>
Variant variant(std::string name, const auto& run) {
  return {std::move(name), [run](const ConstView& in, const View& out) {
            run(static_cast<const In*>(in.data), static_cast<Out*>(out.data));
          }};
}

/// The jobs that end in a normalised tensor.
Contender tensor_contender(const Libraries& npp, const Site& site, const Workload& row, const Frames& frames);
Contender lut_contender(const Libraries& npp, const Site& site, const Frames& frames);
Contender gaussian_contender(const Libraries& npp, const Site& site, const Frames& frames);

}  // namespace npp
}  // namespace pf::bench
