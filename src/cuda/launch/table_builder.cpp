// Launches kernels/tap_table.cuh.
#include "cuda/launch/table_builder.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "base/arithmetic.hpp"
#include "cuda/codegen/emit_table.hpp"
#include "cuda/driver/modules.hpp"
#include "cuda/launch/upload.hpp"

namespace pf::cuda {
namespace {

using device::Job;

class TableBuilder final : public device::Executable {
 public:
  TableBuilder(const Gpu& gpu, const ir::TapTable& table) : gpu_(gpu), table_(table) {}

  void run(const Job& job) const override { run_list({&job, 1}); }

  void run_list(std::span<const Job> jobs) const override {
    constexpr int threads = 128, most_blocks_for_one = 64;
    const Gpu::Scope scope(gpu_);
    const Function& function = loaded();
    constexpr std::size_t address_bytes = sizeof(std::byte*);
    const std::size_t argument_bytes = sizeof(std::uint32_t) * jobs.front().uniforms.size();
    std::vector<std::byte> records(jobs.size() * (address_bytes + argument_bytes));
    int rows = 0;
    for (std::byte* next = records.data(); const Job& job : jobs) {
      std::memcpy(next, static_cast<const void*>(&job.outputs[0].data), address_bytes);
      std::memcpy(next + address_bytes, job.uniforms.data(), argument_bytes);
      next += address_bytes + argument_bytes;
      rows = std::max(rows, job.target.height);
    }
    Handle stream = jobs.front().stream;
    const std::shared_ptr<void> uploaded = upload(gpu_, records, stream);
    void* all = uploaded.get();
    void* argument = static_cast<void*>(&all);
    function.module->keep_if_captured(stream);
    check(
        driver().launch(function.handle, jobs.size(), std::min(ceil_div(rows, threads), most_blocks_for_one),
                        1, threads, 1, 1, 0, stream, &argument, nullptr),
        "building tables of taps");
  }

  void prepare(std::span<const Job> /*jobs*/) const override {
    const Gpu::Scope scope(gpu_);
    loaded();
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& /*job*/) const override { return {}; }

 private:
  const Function& loaded() const {
    const std::lock_guard lock(mutex_);
    if (function_.handle == nullptr) {
      prepare_upload(gpu_);
      function_ = load_function(gpu_, emit_builder(table_), "pixfuse_tap_tables");
    }
    return function_;
  }

  const Gpu& gpu_;
  const ir::TapTable& table_;  // The plan keeps it.
  mutable std::mutex mutex_;
  mutable Function function_;
};

}  // namespace

std::unique_ptr<device::Executable> table_builder(const Gpu& gpu, const ir::TapTable& table) {
  return std::make_unique<TableBuilder>(gpu, table);
}

}  // namespace pf::cuda
