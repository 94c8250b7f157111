// Launches kernels/tap_table.cuh.
#include "cuda/launch/table_builder.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "base/arithmetic.hpp"
#include "cuda/codegen/emit_table.hpp"
#include "cuda/driver/modules.hpp"
#include "cuda/launch/prologue.hpp"
#include "cuda/launch/upload.hpp"

namespace pf::cuda {
namespace {

using device::Job;

/// The host gives it all the arguments, or else it is a kernel of the plan, whose prologue does.
class TableBuilder final : public device::Executable {
 public:
  TableBuilder(const Gpu* gpu, const ir::TapTable& table) : gpu_(gpu), table_(table) {
    const std::size_t arguments = table.program.input_slots().size();
    record_.bytes = sizeof(device::Plane) + sizeof(double) * arguments;
  }

  TableBuilder(const Gpu* gpu, const plan::Kernel& kernel)
      : gpu_(gpu),
        table_(*kernel.taps),
        record_{sizeof(Frame), ArgumentLayout(kernel).bytes},
        kernel_(kernel) {
    prologue_.emplace(kernel_);
  }

  void run(const Job& job) const override { run_list({&job, 1}); }

  void run_list(std::span<const Job> jobs) const override {
    constexpr int threads = 128, most_blocks_for_one = 64;
    const Gpu::Scope scope(*gpu_);
    const Function& function = loaded();
    std::vector<std::byte> records(jobs.size() * record_.bytes);
    int rows = 0;
    for (std::size_t at = record_.plane_at; const Job& job : jobs) {
      std::memcpy(&records[at], job.outputs.data(), sizeof(device::Plane));
      std::memcpy(&records[at + sizeof(device::Plane)], job.uniforms.data(),
                  sizeof(std::uint32_t) * job.uniforms.size());
      at += record_.bytes;
      rows = std::max(rows, job.target.height);
    }
    Handle stream = jobs.front().stream;
    const std::shared_ptr<void> ready =
        prologue_ ? prologue_->run(
                        *gpu_, count(jobs), [&](int i) -> const Job& { return jobs[i]; }, records)
                  : upload(*gpu_, records, stream);
    struct {
      void* records;
      std::int64_t batch;
    } arguments{ready.get(), jobs.front().batch};
    void* argument = &arguments;
    function.module->keep_if_captured(stream);
    check(driver().launch(function.handle, jobs.size() * arguments.batch,
                          std::min(ceil_div(rows, threads), most_blocks_for_one), 1, threads, 1, 1, 0, stream,
                          &argument, nullptr),
          "building tables of taps");
  }

  void prepare(std::span<const Job> /*jobs*/) const override {
    const Gpu::Scope scope(*gpu_);
    loaded();
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& /*job*/) const override { return {}; }
  [[nodiscard]] std::string source(const Job& /*job*/) const override {
    return emit_builder(table_, record_);
  }

  [[nodiscard]] std::vector<std::string> modules(const Job* /*job*/, bool /*for_lists_too*/) const override {
    std::vector<std::string> all = upload_sources();
    if (prologue_) std::ranges::move(prologue_->modules(), std::back_inserter(all));
    all.push_back(emit_builder(table_, record_));
    return all;
  }

 private:
  const Function& loaded() const {
    const std::lock_guard lock(mutex_);
    if (function_.handle == nullptr) {
      prepare_upload(*gpu_);
      if (prologue_) prologue_->loaded(*gpu_);
      function_ = load_function(*gpu_, emit_builder(table_, record_), "pixfuse_tap_tables");
    }
    return function_;
  }

  const Gpu* gpu_;
  const ir::TapTable& table_;  // The plan keeps it.
  TableRecord record_;
  plan::Kernel kernel_;
  std::optional<PrologueLauncher> prologue_;
  mutable std::mutex mutex_;
  mutable Function function_;
};

}  // namespace

std::unique_ptr<device::Executable> table_builder(const Gpu* gpu, const ir::TapTable& table) {
  return std::make_unique<TableBuilder>(gpu, table);
}

std::unique_ptr<device::Executable> load_table_kernel(const plan::Kernel& kernel, const Gpu* gpu) {
  return std::make_unique<TableBuilder>(gpu, kernel);
}

}  // namespace pf::cuda
