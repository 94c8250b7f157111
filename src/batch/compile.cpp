// Compiles a job's pipeline into its output.
#include "batch/further_inputs.hpp"
#include "batch/internal.hpp"
#include "io/atomic_files.hpp"

namespace pf::batch {

void compile(const BatchJob& job, CompileOptions options) {
  check_options(job);
  const io::Place place = job.output == "-" ? io::Place{{}, "standard output"} : io::Place{job.output};
  io::AtomicFiles files({&place, 1});
  FurtherInputs further;
  options.run = run_options(job);
  options.run.inputs = further.load(further_places(job, std::nullopt), decoding_for(job));
  const std::string bytes = job.pipeline.compile(options);
  files.write(0, [&](std::FILE* file) { io::put_bytes(file, bytes); });
  files.commit();
}

}  // namespace pf::batch
