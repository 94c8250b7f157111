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

namespace pf::cuda {
namespace {

using backend::Job;

constexpr int max_grid_side = 65'535;

struct Variant {
  std::vector<Form> forms;
  std::vector<Function> functions;  ///< One for each form.
};

void skip_images(Job& job, int images) {
  for (auto* planes : {&job.inputs, &job.outputs}) {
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
    Work work = arrange(kernel_, job);
    const Variant& variant = variant_for(work);
    const int form = choose_form(kernel_, variant.forms, work, gpu_->specs());
    const Function& function = variant.functions[form];
    Launch launch = choose_launch(kernel_, variant.forms[form], function.resources, work, gpu_->specs());

    alignas(Frame) std::array<std::byte, max_argument_bytes> bytes;  // NOLINT: all that is read is written.
    const auto put = [&](std::size_t at, const auto& items) {
      return std::ranges::copy(std::as_bytes(std::span(items)), bytes.begin() + at).out - bytes.begin();
    };
    const std::shared_ptr<void> table = layout_.holds_uniforms ? nullptr : upload(job.uniforms, job.stream);
    table ? put(layout_.uniforms_at, std::array{table.get()}) : put(layout_.uniforms_at, job.uniforms);

    void* parameter = bytes.data();
    for (std::int64_t z = 0; z < launch.grid_z; z += max_grid_side) {
      if (z > 0) skip_images(work.job, max_grid_side);
      put(put(sizeof(Frame), work.job.inputs), work.job.outputs);
      for (std::int64_t y = 0; y < launch.grid_y; y += max_grid_side) {
        launch.frame.first_block_row = static_cast<int>(y);
        put(0, std::array{launch.frame});
        check(driver().launch(function.handle, launch.grid_x,
                              std::min<std::int64_t>(launch.grid_y - y, max_grid_side),
                              std::min<std::int64_t>(launch.grid_z - z, max_grid_side), launch.block_x,
                              launch.block_y, 1, launch.shared_bytes, job.stream, &parameter, nullptr),
              "launching a kernel");
      }
    }
  }

  void prepare(const Job& job) const override { variant_for(arrange(kernel_, job)); }

  [[nodiscard]] std::vector<std::string> describe(const Job& job) const override {
    return cuda::describe(kernel_, arrange(kernel_, job), gpu_);
  }

  [[nodiscard]] std::string source(const Job& job) const override {
    return emit(kernel_, forms_of(kernel_, alignments_of(kernel_, arrange(kernel_, job).job)));
  }

 private:
  const Variant& variant_for(const Work& work) const {
    const Alignments alignments = alignments_of(kernel_, work.job);
    {
      const std::shared_lock reading(mutex_);
      if (const auto found = variants_.find(alignments); found != variants_.end()) return found->second;
    }
    Variant variant{forms_of(kernel_, alignments), {}};
    const std::string text = emit(kernel_, variant.forms);
    for (const Form& form : variant.forms) variant.functions.push_back(load_function(*gpu_, text, form.name));
    if (!layout_.holds_uniforms) static_cast<void>(uploader());
    const std::unique_lock writing(mutex_);
    return variants_.try_emplace(alignments, std::move(variant)).first->second;
  }

  [[nodiscard]] Handle uploader() const { return load_function(*gpu_, upload_source(), "upload").handle; }

  /// A temporary that holds the words, for the launches that follow on the stream.
  [[nodiscard]] std::shared_ptr<void> upload(std::span<const std::uint32_t> words, Handle stream) const {
    std::shared_ptr<void> table = gpu_->allocate_on(stream, words.size_bytes());
    Handle function = uploader();
    Parcel parcel{};
    void* parameter = &parcel;
    for (std::size_t at = 0; at < words.size(); at += parcel.count) {
      parcel.to = static_cast<std::uint32_t*>(table.get()) + at;
      parcel.count = std::min(words.size() - at, parcel.words.size());
      std::ranges::copy(words.subspan(at, parcel.count), parcel.words.begin());
      check(driver().launch(function, 1, 1, 1, max_block_threads, 1, 1, 0, stream, &parameter, nullptr),
            "uploading a kernel's numbers");
    }
    return table;
  }

  plan::Kernel kernel_;
  ArgumentLayout layout_;
  const Gpu* gpu_;
  mutable std::shared_mutex mutex_;
  mutable std::map<Alignments, Variant> variants_;
};

}  // namespace

std::unique_ptr<backend::Executable> make_executable(const plan::Kernel& kernel, const Gpu* gpu) {
  return std::make_unique<Executable>(kernel, gpu);
}

}  // namespace pf::cuda
