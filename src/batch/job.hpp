// What follows from a job's fields, for a run, a dry run and playback alike.
#pragma once

#include <optional>

#include "io/transfer.hpp"
#include "pixfuse/batch.hpp"

namespace pf::batch {

using io::refuse;

/// Throws for options that do not go with each other, or with the pipeline.
void check_options(const BatchJob& job);

/// Throws unless the job has the inputs that its pipeline reads, and no options for one that it lacks.
void check_inputs(const BatchJob& job);

/// Throws, with the reason, for a GPU that cannot be started. It leaves NVRTC alone, which cached kernels do
/// not need.
void require_usable(Device device);

bool has_further_input(const BatchJob& job, std::string_view name);
/// Whether one of those has a file for each frame.
bool has_numbered_input(const BatchJob& job);

/// "-" is standard input.
io::Place input_place(const std::filesystem::path& name);
std::optional<io::Place> first_input(const BatchJob& job);

io::Decoding decoding_for(const BatchJob& job, io::Reserve reserve = {});

/// Without a device, and without views.
RunOptions run_options(const BatchJob& job);

}  // namespace pf::batch
