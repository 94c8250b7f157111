// Turns a run into jobs: checks its views, brings them to the device, and finds room for temporaries.
#pragma once

#include <cstdint>
#include <functional>

#include "api/compiler.hpp"
#include "pixfuse/pipeline.hpp"

namespace pf::api {

enum class Purpose : std::uint8_t {
  run,
  prepare,  ///< Nothing is allocated or copied, and memory that would be allocated is null.
  inspect,  ///< Likewise, and a GPU need not be there.
};

/// Called for each kernel in turn, with its index in the plan.
using JobVisitor = std::function<void(const Bound&, int, const backend::Job&)>;

/// The device that `options` asks for, or else the GPU that holds a view, or else the input's.
Device device_for(const ConstView& input, const ConstView& output, const RunOptions& options);

/// Throws unless the pipeline has an input just when it should, and a valid one.
void check_input(const Compiler& compiler, const Shape& input);

void for_each_job(const Compiler& compiler, const ConstView& input, const View& output,
                  const RunOptions& options, Purpose purpose, const JobVisitor& visit);

}  // namespace pf::api
