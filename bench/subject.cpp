// Parses, runs and inspects a row's pipeline.
#include "subject.hpp"

#include <stdexcept>

#include "look.hpp"

namespace pf::bench {
namespace {

const char* const raytracer_text =
#include "raytracer.pf.inc"
    ;
const char* const mandelbrot_text =
#include "mandelbrot.pf.inc"
    ;

}  // namespace

Pipeline pipeline_of(const Workload& row) {
  if (is_scene(row.job))
    return Pipeline::parse(row.job == Job::raytracer ? raytracer_text : mandelbrot_text, row.pipeline);
  std::string text = row.pipeline;
  if (const std::size_t at = text.find(look_name); at != std::string::npos)
    text.replace(at, look_name.size(), look_file().string());
  return Pipeline::parse(text);
}

void run_once(const Pipeline& pipeline, const Frames& frames, const ConstView& in, const View& out,
              RunOptions options) {
  options.params = frames.params;
  if (in.width == 0) return pipeline.run(ConstView{}, out, options);
  if (frames.list.empty()) return pipeline.run(in, out, options);
  std::vector<ConstView> images;
  images.reserve(frames.list.size());
  for (const Frame& image : frames.list)
    images.push_back(image.view(static_cast<const std::byte*>(in.data), in.device));
  pipeline.run(images, out, options);
}

Bytes run_on_host(const Pipeline& pipeline, const Frames& frames, const Bytes& input, Device device) {
  Bytes output(frames.out.buffer_bytes(), unwritten);
  run_once(pipeline, frames, frames.in.view(input.data()), frames.out.view(output.data()),
           {.device = device});
  return output;
}

void check_kernels(const Workload& row, const Pipeline& pipeline, const Frames& frames, Device device) {
  if (!row.one_kernel) return;
  std::byte* const aligned = nullptr;
  const std::string text =
      pipeline.explain(frames.in.view(aligned, device), frames.out.view(aligned, device));
  const std::size_t second_line = text.find('\n') + 1;
  const std::string kernels = text.substr(second_line, text.find(',', second_line) - second_line);
  if (kernels != "1 kernel") throw std::runtime_error("explain shows " + kernels + ", not one");
}

}  // namespace pf::bench
