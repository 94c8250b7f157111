// Prologues and conditions, for the back ends that run on the host.
#pragma once

#include <memory>

#include "device/executable.hpp"

namespace pf::device {

/// The value of each step, for that image of a job.
std::vector<double> steps_of(const plan::Prologue& prologue, const PrologueInput& input, int image);

/// What gives `body` a job for each image that the kernel does not leave out, with all its uniforms. That is
/// `body` itself for a kernel that needs no such thing.
std::unique_ptr<Executable> with_prologue(const plan::Kernel& kernel, std::unique_ptr<Executable> body);

}  // namespace pf::device
