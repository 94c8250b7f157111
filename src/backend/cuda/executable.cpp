// Compiles a kernel once for each set of alignments, and launches it.
#include "backend/cuda/executable.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "backend/cuda/arguments.hpp"
#include "backend/cuda/describe.hpp"
#include "backend/cuda/emit.hpp"
#include "backend/cuda/launch.hpp"
#include "backend/cuda/modules.hpp"
#include "backend/cuda/upload.hpp"

namespace pf::cuda {
namespace {

using backend::Job;

constexpr int max_grid_side = 65'535;

struct Variant {
  std::vector<Form> forms;
  std::vector<Function> functions;  ///< One for each form.
};

void skip_images(Job& job, int images) {
  for (auto* planes : {&job.inputs, &job.outputs, &job.gathered}) {
    for (backend::Plane& plane : *planes) plane.data = plane.row(images, 0);
  }
}

class Executable final : public backend::Executable {
 public:
  Executable(plan::Kernel kernel, const Gpu* gpu) : kernel_(std::move(kernel)), layout_(kernel_), gpu_(gpu) {
    ensure(layout_.bytes <= max_argument_bytes, "a kernel has too many ports");
  }

  void run(const Job& job) const override {
    const Gpu::Scope scope(*gpu_);
    const Specs& specs = gpu_->specs();
    Work work = arrange(kernel_, job);
    const Variant& variant = variant_for(alignments_of(kernel_, work.job), false);
    const int chosen = choose_form(kernel_, variant.forms, work, specs);
    const Form& form = variant.forms[chosen];
    const Function& function = variant.functions[chosen];
    Launch launch = choose_launch(kernel_, form, choose_block(kernel_, form, work, specs), function.resources,
                                  work, specs);
    const std::shared_ptr<void> table =
        layout_.holds_uniforms ? nullptr : upload(*gpu_, std::as_bytes(std::span(job.uniforms)), job.stream);

    alignas(Frame) std::array<std::byte, max_argument_bytes> bytes;  // NOLINT: all that is read is written.
    for (std::int64_t z = 0; z < launch.grid_z; z += max_grid_side) {
      if (z > 0) skip_images(work.job, max_grid_side);
      for (std::int64_t y = 0; y < launch.grid_y; y += max_grid_side) {
        launch.frame.first_block_row = static_cast<int>(y);
        write_arguments(bytes.data(), launch.frame, work.job, table.get());
        start(function, launch, launch.grid_y - y, launch.grid_z - z, bytes.data(), job.stream);
      }
    }
  }

  /// Each image gets a layer of a grid that is large enough for the largest.
  void run_list(std::span<const Job> jobs) const override {
    if (!can_list(jobs)) return backend::Executable::run_list(jobs);
    const Gpu::Scope scope(*gpu_);
    const Specs& specs = gpu_->specs();
    const std::vector<Work> works = arrange_all(jobs);
    const Variant& variant = variant_for(common_alignments(works), true);
    int chosen = 0;
    for (const Work& work : works)
      chosen = std::max(chosen, choose_form(kernel_, variant.forms, work, specs));
    const Form& form = variant.forms[chosen];
    const Function& function = variant.functions[chosen];
    const Block block = choose_block(kernel_, form, works.front(), specs);

    Launch all;
    std::vector<std::byte> records(works.size() * layout_.bytes);
    for (std::size_t i = 0; i < works.size(); ++i) {
      Launch launch = choose_launch(kernel_, form, block, function.resources, works[i], specs);
      write_arguments(&records[i * layout_.bytes], launch.frame, works[i].job, nullptr);
      launch.grid_x = std::max(launch.grid_x, all.grid_x);
      launch.grid_y = std::max(launch.grid_y, all.grid_y);
      all = launch;
    }
    if (all.grid_y > max_grid_side) return backend::Executable::run_list(jobs);
    Handle stream = jobs.front().stream;
    const std::shared_ptr<void> table = upload(*gpu_, records, stream);
    for (std::int64_t z = 0; z < std::ssize(jobs); z += max_grid_side) {
      std::byte* first = static_cast<std::byte*>(table.get()) + z * layout_.bytes;
      start(function, all, all.grid_y, std::ssize(jobs) - z, static_cast<void*>(&first), stream);
    }
  }

  void prepare(const Job& job) const override {
    variant_for(alignments_of(kernel_, arrange(kernel_, job).job), false);
  }

  void prepare_list(std::span<const Job> jobs) const override {
    if (can_list(jobs)) {
      variant_for(common_alignments(arrange_all(jobs)), true);
    } else {
      for (const Job& job : jobs) prepare(job);
    }
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return cuda::describe(kernel_, arrange(kernel_, job), gpu_);
  }

  [[nodiscard]] std::string source(const Job& job) const override {
    return emit(kernel_, forms_of(kernel_, alignments_of(kernel_, arrange(kernel_, job).job)));
  }

 private:
  [[nodiscard]] bool can_list(std::span<const Job> jobs) const {
    return jobs.size() > 1 && layout_.holds_uniforms;
  }

  [[nodiscard]] std::vector<Work> arrange_all(std::span<const Job> jobs) const {
    std::vector<Work> works;
    works.reserve(jobs.size());
    for (const Job& job : jobs) works.push_back(arrange(kernel_, job));
    return works;
  }

  [[nodiscard]] Alignments common_alignments(std::span<const Work> works) const {
    Alignments common(layout_.planes, 16);
    for (const Work& work : works) {
      std::ranges::transform(common, alignments_of(kernel_, work.job), common.begin(), std::ranges::min);
    }
    return common;
  }

  const Variant& variant_for(const Alignments& alignments, bool listed) const {
    std::map<Alignments, Variant>& variants = listed ? listed_variants_ : variants_;
    {
      const std::shared_lock reading(mutex_);
      if (const auto found = variants.find(alignments); found != variants.end()) return found->second;
    }
    Variant variant{forms_of(kernel_, alignments), {}};
    const std::string text = emit(kernel_, variant.forms, listed);
    for (const Form& form : variant.forms) variant.functions.push_back(load_function(*gpu_, text, form.name));
    if (listed || !layout_.holds_uniforms) prepare_upload(*gpu_);
    const std::unique_lock writing(mutex_);
    return variants.try_emplace(alignments, std::move(variant)).first->second;
  }

  /// `table` holds the uniforms, if the arguments cannot.
  static void write_arguments(std::byte* to, const Frame& frame, const Job& job, const void* table) {
    const auto put = [&](const auto& items) {
      to = std::ranges::copy(std::as_bytes(std::span(items)), to).out;
    };
    put(std::array{frame});
    for (const auto* planes : {&job.inputs, &job.outputs, &job.gathered}) put(*planes);
    table != nullptr ? put(std::array{table}) : put(job.uniforms);
  }

  /// Launches as many of the rows and layers that are left as one grid can hold.
  static void start(const Function& function, const Launch& launch, std::int64_t rows, std::int64_t layers,
                    void* argument, Handle stream) {
    check(driver().launch(function.handle, launch.grid_x, std::min<std::int64_t>(rows, max_grid_side),
                          std::min<std::int64_t>(layers, max_grid_side), launch.block_x, launch.block_y, 1,
                          launch.shared_bytes, stream, &argument, nullptr),
          "launching a kernel");
  }

  plan::Kernel kernel_;
  ArgumentLayout layout_;
  const Gpu* gpu_;
  mutable std::shared_mutex mutex_;
  mutable std::map<Alignments, Variant> variants_, listed_variants_;
};

}  // namespace

std::unique_ptr<backend::Executable> make_executable(const plan::Kernel& kernel, const Gpu* gpu) {
  return std::make_unique<Executable>(kernel, gpu);
}

}  // namespace pf::cuda
