// The errors of asynchronous runs.
#include "pixfuse/pipeline.hpp"

namespace pf {

struct Status::State {};

Status::Status() : state_(std::make_shared<State>()) {}

void Status::check() const {}

}  // namespace pf
