// A kernel on a GPU: compiled once for each set of alignments, and launched as the rules or a tuning say.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <shared_mutex>
#include <span>
#include <tuple>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cuda/launch.hpp"
#include "backend/cuda/modules.hpp"

namespace pf::cuda {

class Executable final : public backend::Executable {
 public:
  /// One job, or a list.
  using Jobs = std::span<const backend::Job>;

  /// Without a GPU, it can only describe itself.
  Executable(plan::Kernel kernel, const Gpu* gpu);

  void run(const backend::Job& job) const override { run_list({&job, 1}); }
  void run_list(Jobs jobs) const override { run_as(nullptr, jobs); }
  void prepare(const backend::Job& job) const override { prepare_list({&job, 1}); }
  void prepare_list(Jobs jobs) const override { prepare_as(nullptr, jobs); }
  [[nodiscard]] std::vector<std::string> describe(const backend::Job& job) const override;
  [[nodiscard]] std::string source(const backend::Job& job) const override;

  /// With a tuning for which `outcome` has an answer or, given null, with the saved one.
  void run_as(const Tuning* tuning, Jobs jobs) const;
  void prepare_as(const Tuning* tuning, Jobs jobs) const;

  struct Outcome {
    Form form;
    Block block;
    int rows = 0;

    friend bool operator==(const Outcome&, const Outcome&) = default;
  };

  /// What the tuning comes to, unless the jobs cannot run that way. It compiles nothing.
  [[nodiscard]] std::optional<Outcome> outcome(const Tuning& tuning, Jobs jobs) const;

  [[nodiscard]] bool is_one_row(Jobs jobs) const { return load_of(jobs.first(1)).works[0].box.height() == 1; }

  /// For all jobs that have the alignments and the size class of these.
  void save(const Tuning& tuning, Jobs jobs) const;
  /// As much of it as suits these jobs.
  [[nodiscard]] Tuning saved(Jobs jobs) const;

 private:
  /// The works of one launch, with what a tuning is saved under.
  struct Load {
    std::vector<Work> works;
    struct Class {
      Alignments alignments;
      bool listed = false;
      std::array<int, 3> size{};  ///< The bits in the width, and in the counts of source and target pixels.

      friend auto operator<=>(const Class&, const Class&) = default;
    } kind;
  };
  struct Variant {
    std::vector<Form> forms;
    std::vector<Function> functions;  ///< One for each form.
  };
  struct Choice {
    const Variant* variant;
    Tuning tuning;
  };

  /// As many of the first jobs as one launch can take.
  [[nodiscard]] Jobs first_launch(Jobs jobs) const { return layout_.holds_uniforms ? jobs : jobs.first(1); }
  [[nodiscard]] Load load_of(Jobs jobs, const Tuning* tuning = nullptr) const;
  void fill(Load& load, Jobs jobs, const Tuning* tuning) const;
  [[nodiscard]] int form_for(std::span<const Form> forms, const Load& load) const;
  [[nodiscard]] std::string key_of(const Load& load) const;
  [[nodiscard]] Tuning saved(const Load& load) const;
  [[nodiscard]] Choice choose(const Tuning* tuning, const Load& load) const;
  [[nodiscard]] const Variant& variant_for(const Tuning& tuning, const Load& load) const;
  void launch_one(const Choice& choice, Load& load) const;
  [[nodiscard]] bool launch_list(const Choice& choice, const Load& load) const;

  plan::Kernel kernel_;
  ArgumentLayout layout_;
  bool joins_;
  const Gpu* gpu_;
  TunedMemo<Load::Class, Choice> choices_;
  mutable std::shared_mutex mutex_;
  mutable std::map<std::tuple<Alignments, bool, std::optional<Style>>, Variant> variants_;
};

}  // namespace pf::cuda
