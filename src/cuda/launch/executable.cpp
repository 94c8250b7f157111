// Finds the variant of a kernel that jobs need, and launches it.
#include "cuda/launch/executable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "base/worker_pool.hpp"
#include "cuda/codegen/emit.hpp"
#include "cuda/driver/compiled_kernels.hpp"
#include "cuda/launch/banded.hpp"
#include "cuda/launch/describe.hpp"
#include "cuda/launch/upload.hpp"

namespace pf::cuda {
namespace {

using device::Job;

/// `table` holds the uniforms, if the arguments cannot.
void write_arguments(std::byte* to, const Frame& frame, const Job& job, const void* table) {
  const auto put = [&](const auto& items) {
    to = std::ranges::copy(std::as_bytes(std::span(items)), to).out;
  };
  put(std::array{frame});
  for (const auto* planes : {&job.inputs, &job.outputs, &job.gathered}) put(*planes);
  std::byte* const uniforms = to;
  table != nullptr ? put(std::array{table}) : put(job.uniforms);
  to = uniforms + round_up(std::max<std::ptrdiff_t>(to - uniforms, 1), 8);
  put(std::array{job.overrun});
}

/// Launches as many of the rows and layers that are left as one grid can hold.
void start(const Function& function, const Launch& launch, std::int64_t rows, std::int64_t layers,
           void* argument, Handle stream) {
  function.module->keep_if_captured(stream);
  check(driver().launch(function.handle, launch.grid_x, std::min<std::int64_t>(rows, max_grid_side),
                        std::min<std::int64_t>(layers, max_grid_side), launch.block_x, launch.block_y, 1,
                        launch.shared_bytes, stream, &argument, nullptr),
        "launching a kernel");
}

std::vector<Function> load_functions(const Gpu& gpu, std::span<const KernelConfig> configs,
                                     std::span<const std::string> sources) {
  std::vector<Function> functions(configs.size());
  for_each_index(count(configs), sources.front() == sources.back() ? 1 : count(configs),
                 [&](int i) { functions[i] = load_function(gpu, sources[i], configs[i].name); });
  return functions;
}

/// Those in which a pipeline is compiled ahead, the best first.
constexpr std::array alignment_classes{16, 4, 1};

int bits_in(std::uint64_t number) { return static_cast<int>(std::bit_width(number)); }

}  // namespace

Executable::Executable(plan::Kernel kernel, const Gpu* gpu)
    : kernel_(std::move(kernel)), layout_(kernel_), joins_(can_join(kernel_)), gpu_(gpu) {
  ensure(layout_.bytes <= max_argument_bytes, "a kernel has too many ports");
  if (!kernel_.prologue) return;
  if (!layout_.holds_uniforms) {
    fail(Error::Kind::pipeline,
         "a kernel of this pipeline has {} numbers, and with one that is random, an image's or an array's, a "
         "GPU takes about a thousand",
         kernel_.uniforms.size());
  }
  prologue_.emplace(kernel_);
}

void Executable::run_as(const Tuning* tuning, Jobs jobs) const {
  const Gpu::Scope scope(*gpu_);
  // A thread keeps its inputs, as allocating them would be a tenth of a run's time on the host.
  if (first_launch(jobs).size() > 1 || prologue_) {
    constexpr std::size_t max_kept_works = 4096;
    thread_local LaunchInput list;
    fill(list, jobs, tuning);
    launch_list(choose(tuning, list), list);
    if (jobs.size() > max_kept_works) list = {};
    return;
  }
  thread_local LaunchInput input;
  for (const Job& job : jobs) {
    fill(input, {&job, 1}, tuning);
    launch_one(choose(tuning, input), input);
  }
}

void Executable::prepare_as(const Tuning* tuning, Jobs jobs) const {
  for (; !jobs.empty(); jobs = jobs.subspan(first_launch(jobs).size()))
    std::ignore = choose(tuning, input_of(first_launch(jobs), tuning));
}

std::vector<std::string> Executable::describe(const Job& job) const {
  const LaunchInput input = input_of({&job, 1});
  return cuda::describe(kernel_, input.works[0], saved(input), gpu_);
}

std::string Executable::source(const Job& job) const {
  const LaunchInput input = input_of({&job, 1});
  return emit(kernel_, configs_of(kernel_, input.kind.alignments, saved(input)));
}

std::vector<std::string> Executable::modules(const Job* job, bool for_lists_too) const {
  std::vector<std::string> all;
  const auto add = [&](std::vector<std::string> sources) {
    std::ranges::move(sources, std::back_inserter(all));
  };
  // Layers are the jobs of a list.
  const bool is_ever_listed = prologue_ || ((for_lists_too || kernel_.layers > 1) && takes_lists());
  const auto add_variants = [&](const Alignments& alignments) {
    const std::vector<KernelConfig> configs = configs_of(kernel_, alignments);
    if (!prologue_) add(emit_modules(kernel_, configs, false));
    if (is_ever_listed) add(emit_modules(kernel_, configs, true));
  };
  if (job != nullptr) {
    add_variants(input_of({job, 1}).kind.alignments);
    return all;
  }
  for (const int alignment : alignment_classes) add_variants(Alignments(layout_.planes, alignment));
  if (is_ever_listed || !layout_.holds_uniforms) add(upload_sources());
  if (prologue_) add(prologue_->modules());
  return all;
}

std::optional<Executable::Outcome> Executable::outcome(const Tuning& tuning, Jobs jobs) const {
  const LaunchInput input = input_of(first_launch(jobs), &tuning);
  const std::vector<KernelConfig> configs = configs_of(kernel_, input.kind.alignments, tuning);
  if (configs.empty()) return std::nullopt;
  const KernelConfig& config = configs[config_for(configs, input)];
  const Block block = choose_block(kernel_, config, tuning, input.works[0], gpu_->specs());
  if (!takes(config, block) || (tuning.block != Block{} && tuning.block != block)) return std::nullopt;
  return Outcome{config, block, config.skeleton == Skeleton::march ? round_up(tuning.rows, config.depth) : 0};
}

void Executable::save(const Tuning& tuning, Jobs jobs) const {
  save_numbers(gpu_->index(), key_of(input_of(first_launch(jobs))), to_numbers(tuning), Keep::on_disk_too);
}

Tuning Executable::saved(Jobs jobs) const {
  const Tuning tuning = saved(input_of(first_launch(jobs)));
  return outcome(tuning, jobs) ? tuning : Tuning{tuning.overrides};
}

Executable::LaunchInput Executable::input_of(Jobs jobs, const Tuning* tuning) const {
  LaunchInput input;
  fill(input, jobs, tuning);
  return input;
}

void Executable::fill(LaunchInput& input, Jobs jobs, const Tuning* tuning) const {
  // A block of several rows asks for the image's rows as they are.
  const bool join = joins_ && (tuning == nullptr || tuning->block.y <= 1);
  input.works.resize(jobs.size());
  input.kind.listed = jobs.size() > 1 || prologue_;
  Alignments& common = input.kind.alignments;
  common.clear();
  std::uint64_t source = 0;
  std::uint64_t target = 0;
  for (auto next = input.works.begin(); const Job& job : jobs) {
    Work& work = *next++;
    arrange(kernel_, job, join, work);
    work.list_size = count(jobs);
    add_alignments(kernel_, work.job, common);
    source += std::uint64_t{1} * job.source.width * job.source.height * job.batch;
    target += std::uint64_t{1} * work.box.width() * job.box().height() * job.batch;
  }
  input.kind.size = {jobs.size() > 1 ? 0 : bits_in(input.works[0].width), bits_in(source), bits_in(target)};
}

int Executable::config_for(std::span<const KernelConfig> configs, const LaunchInput& input) const {
  return choose_config(kernel_, configs, input.works, gpu_->specs());
}

/// With the source in it, a tuning outlives no change to the loops.
std::string Executable::key_of(const LaunchInput& input) const {
  const auto& [alignments, listed, size] = input.kind;
  return fmt::format("size class {}\n{}", fmt::join(size, " "),
                     emit(kernel_, configs_of(kernel_, alignments), listed));
}

Tuning Executable::saved(const LaunchInput& input) const {
  if (gpu_ == nullptr) return {};
  const Tuning tuning = tuning_from(saved_numbers(gpu_->index(), key_of(input)));
  const std::vector<KernelConfig> configs = configs_of(kernel_, input.kind.alignments, tuning);
  const auto can_launch = [&](const KernelConfig& config) {
    return takes(config, choose_block(kernel_, config, tuning, input.works[0], gpu_->specs()));
  };
  return !configs.empty() && std::ranges::all_of(configs, can_launch) ? tuning : Tuning{};
}

Executable::Choice Executable::choose(const Tuning* tuning, const LaunchInput& input) const {
  const auto with = [&](const Tuning& chosen, const Alignments& alignments) {
    return Choice{&variant_for(chosen, alignments, input.kind.listed), chosen};
  };
  if (tuning != nullptr) return with(*tuning, input.kind.alignments);
  return choices_.get(input.kind, [&] {
    const std::optional<Alignments> compiled = compiled_for(input.kind);
    return compiled ? with({}, *compiled) : with(saved(input), input.kind.alignments);
  });
}

/// The best alignments that a compiled pipeline has for such jobs. A kernel takes ports that are better
/// aligned too.
std::optional<Alignments> Executable::compiled_for(const LaunchInput::Class& kind) const {
  if (!has_any_compiled()) return std::nullopt;
  std::vector<Alignments> choices{kind.alignments};
  for (const int alignment : alignment_classes) {
    if (alignment <= std::ranges::min(kind.alignments))
      choices.emplace_back(kind.alignments.size(), alignment);
  }
  const auto is_compiled = [&](const std::string& source) {
    return find_compiled(source, gpu_->specs().architecture) != nullptr;
  };
  for (const Alignments& alignments : choices) {
    if (std::ranges::all_of(emit_modules(kernel_, configs_of(kernel_, alignments), kind.listed), is_compiled))
      return alignments;
  }
  return std::nullopt;
}

const Executable::Variant& Executable::variant_for(const Tuning& tuning, const Alignments& alignments,
                                                   bool listed) const {
  const std::tuple key(alignments, listed, tuning.overrides);
  {
    const std::shared_lock reading(mutex_);
    if (const auto found = variants_.find(key); found != variants_.end()) return found->second;
  }
  Variant variant{configs_of(kernel_, alignments, tuning), {}};
  variant.functions = load_functions(*gpu_, variant.configs, emit_modules(kernel_, variant.configs, listed));
  if (variant.configs.back().skeleton == Skeleton::banded)
    allow_shared_bytes(*gpu_, variant.functions.back(), banded_shared_bytes(gpu_->specs()));
  if (listed || !layout_.holds_uniforms) prepare_upload(*gpu_);
  if (prologue_) prologue_->loaded(*gpu_);
  const std::unique_lock writing(mutex_);
  return variants_.try_emplace(key, std::move(variant)).first->second;
}

void Executable::launch_one(const Choice& choice, LaunchInput& input) const {
  const Specs& specs = gpu_->specs();
  Work& work = input.works[0];
  const int chosen = config_for(choice.variant->configs, input);
  const KernelConfig& config = choice.variant->configs[chosen];
  const Function& function = choice.variant->functions[chosen];
  const Block block = choose_block(kernel_, config, choice.tuning, work, specs);
  Launch launch = choose_launch(kernel_, config, block, choice.tuning.rows, function.resources, work, specs);
  Handle stream = work.job.stream;
  const std::shared_ptr<void> table =
      layout_.holds_uniforms ? nullptr : upload(*gpu_, std::as_bytes(std::span(work.job.uniforms)), stream);

  alignas(Frame) std::array<std::byte, max_argument_bytes> bytes;  // NOLINT: all that is read is written.
  for (std::int64_t z = 0; z < launch.grid_z; z += max_grid_side) {
    if (z > 0) skip_images(work.job, max_grid_side);
    for (std::int64_t y = 0; y < launch.grid_y; y += max_grid_side) {
      launch.frame.first_block_row = static_cast<int>(y);
      write_arguments(bytes.data(), launch.frame, work.job, table.get());
      start(function, launch, launch.grid_y - y, launch.grid_z - z, bytes.data(), stream);
    }
  }
}

/// Each image gets a layer of a grid that is large enough for the largest.
void Executable::launch_list(const Choice& choice, LaunchInput& input) const {
  const Specs& specs = gpu_->specs();
  std::vector<Work>& works = input.works;
  const int chosen = config_for(choice.variant->configs, input);
  const KernelConfig& config = choice.variant->configs[chosen];
  const Function& function = choice.variant->functions[chosen];
  const Block block = choose_block(kernel_, config, choice.tuning, works.front(), specs);

  Launch all;
  std::vector<Frame> frames(works.size());
  for (std::size_t i = 0; i < works.size(); ++i) {
    // Finding the best height for a banded block takes long, and images that are as tall can share one.
    const bool is_like_last =
        config.skeleton == Skeleton::banded && i > 0 && works[i].box.height() == works[i - 1].box.height();
    Launch launch = choose_launch(kernel_, config, block, is_like_last ? all.frame.rows : choice.tuning.rows,
                                  function.resources, works[i], specs);
    frames[i] = launch.frame;
    launch.grid_x = std::max(launch.grid_x, all.grid_x);
    launch.grid_y = std::max(launch.grid_y, all.grid_y);
    launch.shared_bytes = std::max(launch.shared_bytes, all.shared_bytes);
    all = launch;
  }
  // One grid takes jobs of as many images each. Where images were joined into a row, some have fewer.
  for (int first = 0, end = 0; first < count(works); first = end) {
    Job& job = works[first].job;
    int rest = job.batch;
    for (job.batch = max_grid_side; rest > max_grid_side; rest -= max_grid_side) {
      start_list(function, all, {&works[first], 1}, {&frames[first], 1});
      skip_images(job, max_grid_side);
    }
    job.batch = rest;
    while (end < std::min(count(works), first + max_grid_side / rest) && works[end].job.batch == rest) ++end;
    start_list(function, all, std::span(works).subspan(first, end - first), std::span(frames).subspan(first));
  }
}

void Executable::start_list(const Function& function, const Launch& launch, std::span<Work> works,
                            std::span<const Frame> frames) const {
  const int batch = works.front().job.batch;
  Handle stream = works.front().job.stream;
  std::vector<std::byte> records(works.size() * layout_.bytes);
  for (std::int64_t y = 0; y < launch.grid_y; y += max_grid_side) {
    for (int i = 0; i < count(works); ++i) {
      Frame frame = frames[i];
      frame.first_block_row = static_cast<int>(y);
      // A kernel takes its layer of the grid for its image.
      if (batch > 1) skip_images(works[i].job, -i * batch);
      write_arguments(&records[i * layout_.bytes], frame, works[i].job, nullptr);
      if (batch > 1) skip_images(works[i].job, i * batch);
    }
    const std::shared_ptr<void> table =
        prologue_ ? prologue_->run(
                        *gpu_, count(works), [&](int i) -> const Job& { return works[i].job; }, records)
                  : upload(*gpu_, records, stream);
    ArgumentList list{static_cast<std::byte*>(table.get()), prologue_ ? 1 : batch};
    start(function, launch, launch.grid_y - y, std::int64_t{count(works)} * batch, &list, stream);
  }
}

}  // namespace pf::cuda
