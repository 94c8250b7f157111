// A kernel on a GPU: compiled once for each set of alignments, and launched as the rules or a tuning say.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <shared_mutex>
#include <span>
#include <tuple>
#include <vector>

#include "cuda/driver/modules.hpp"
#include "cuda/launch/launch.hpp"
#include "cuda/launch/prologue.hpp"
#include "device/executable.hpp"
#include "device/tuned_memo.hpp"

namespace pf::cuda {

class Executable final : public device::Executable {
 public:
  /// One job, or a list.
  using Jobs = std::span<const device::Job>;

  /// Without a GPU, it can only describe itself.
  Executable(plan::Kernel kernel, const Gpu* gpu);

  void run(const device::Job& job) const override { run_list({&job, 1}); }
  void run_list(Jobs jobs) const override { run_as(nullptr, jobs); }
  void prepare(Jobs jobs) const override { prepare_as(nullptr, jobs); }
  [[nodiscard]] std::vector<std::string> describe(const device::Job& job) const override;
  [[nodiscard]] std::string source(const device::Job& job) const override;
  [[nodiscard]] std::vector<std::string> modules(const device::Job* job, bool for_lists_too) const override;

  /// With a tuning for which `outcome` has an answer or, given null, with the saved one.
  void run_as(const Tuning* tuning, Jobs jobs) const;
  void prepare_as(const Tuning* tuning, Jobs jobs) const;

  struct Outcome {
    KernelConfig config;
    Block block;
    int rows = 0;

    friend bool operator==(const Outcome&, const Outcome&) = default;
  };

  /// What the tuning comes to, unless the jobs cannot run that way. It compiles nothing.
  [[nodiscard]] std::optional<Outcome> outcome(const Tuning& tuning, Jobs jobs) const;

  /// Whether several jobs can be one launch.
  [[nodiscard]] bool takes_lists() const { return layout_.holds_uniforms; }

  [[nodiscard]] bool is_one_row(Jobs jobs) const {
    return input_of(jobs.first(1)).works[0].box.height() == 1;
  }

  /// For all jobs that have the alignments and the size class of these.
  void save(const Tuning& tuning, Jobs jobs) const;
  /// As much of it as suits these jobs.
  [[nodiscard]] Tuning saved(Jobs jobs) const;

 private:
  /// The works of one launch, with what a tuning is saved under.
  struct LaunchInput {
    std::vector<Work> works;
    struct Class {
      Alignments alignments;
      bool listed = false;
      std::array<int, 3> size{};  ///< The bits in the width, and in the counts of source and target pixels.

      friend auto operator<=>(const Class&, const Class&) = default;
    } kind;
  };
  struct Variant {
    std::vector<KernelConfig> configs;
    std::vector<Function> functions;  ///< One for each config.
  };
  struct Choice {
    const Variant* variant;
    Tuning tuning;
  };

  /// As many of the first jobs as one launch can take.
  [[nodiscard]] Jobs first_launch(Jobs jobs) const { return takes_lists() ? jobs : jobs.first(1); }
  [[nodiscard]] LaunchInput input_of(Jobs jobs, const Tuning* tuning = nullptr) const;
  void fill(LaunchInput& input, Jobs jobs, const Tuning* tuning) const;
  [[nodiscard]] int config_for(std::span<const KernelConfig> configs, const LaunchInput& input) const;
  [[nodiscard]] std::string key_of(const LaunchInput& input) const;
  [[nodiscard]] Tuning saved(const LaunchInput& input) const;
  [[nodiscard]] Choice choose(const Tuning* tuning, const LaunchInput& input) const;
  [[nodiscard]] const Variant& variant_for(const Tuning& tuning, const Alignments& alignments,
                                           bool listed) const;
  [[nodiscard]] std::optional<Alignments> compiled_for(const LaunchInput::Class& kind) const;
  void launch_one(const Choice& choice, LaunchInput& input) const;
  void launch_list(const Choice& choice, LaunchInput& input) const;
  void start_list(const Function& function, const Launch& launch, std::span<Work> works,
                  std::span<const Frame> frames) const;

  plan::Kernel kernel_;
  ArgumentLayout layout_;
  std::optional<PrologueLauncher> prologue_;
  bool joins_;
  const Gpu* gpu_;
  device::TunedMemo<LaunchInput::Class, Choice> choices_;
  mutable std::shared_mutex mutex_;
  mutable std::map<std::tuple<Alignments, bool, std::optional<ConfigOverride>>, Variant> variants_;
};

}  // namespace pf::cuda
