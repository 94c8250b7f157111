// The one exception that pixfuse throws for bad input or a failing device.
#pragma once

#include <stdexcept>
#include <string>

namespace pf {

/// A failure whose `what()` names the thing, the cause and, where there is one, the way out.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    pipeline,  ///< Bad pipeline text, arguments or parameters, or an op that does not suit its image.
    view,      ///< A malformed view or format, or views that do not fit the pipeline.
    file,      ///< A file that cannot be read, decoded or written.
    device,    ///< A GPU that is missing, unusable or has failed.
    memory,    ///< Too little host or device memory. The library stays usable.
    run,       ///< A run that could not finish, because a pixel used up its steps or it was interrupted.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const noexcept { return kind_; }

 private:
  Kind kind_;
};

}  // namespace pf
