// Builds a table as for the cache, and copies its rows to the job's output.
#include "device/host_tables.hpp"

#include <cstring>

#include "ir/tap_table.hpp"

namespace pf::device {
namespace {

class HostTable final : public Executable {
 public:
  explicit HostTable(const plan::Kernel& kernel) : table_(kernel.taps) {}

  void run(const Job& job) const override {
    std::vector<double> arguments(job.uniforms.size() / 2);
    std::memcpy(arguments.data(), job.uniforms.data(), sizeof(double) * arguments.size());
    const std::vector<std::uint32_t> words = table_->build(arguments);
    const std::size_t columns = job.target.width;
    for (int row = 0; row < job.target.height; ++row)
      std::memcpy(job.outputs[0].row(0, row), &words[row * columns], sizeof(std::uint32_t) * columns);
  }

  [[nodiscard]] std::vector<std::string> describe(const Job& /*job*/) const override { return {}; }

 private:
  std::shared_ptr<const ir::TapTable> table_;
};

}  // namespace

std::unique_ptr<Executable> load_host_table(const plan::Kernel& kernel) {
  return std::make_unique<HostTable>(kernel);
}

}  // namespace pf::device
