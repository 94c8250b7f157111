// Chooses the tiles of a run, and the inputs that it copies before them.
#include "runtime/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/strings.hpp"
#include "base/worker_pool.hpp"
#include "runtime/hazards.hpp"
#include "runtime/partition.hpp"

namespace pf::runtime {
namespace {

using plan::Box;

/// Of a band's temporaries. A smaller one spends too long on its setup.
constexpr std::size_t band_bytes = 1 << 20;
/// The share of its work that bands may repeat under their halos.
constexpr double most_repeated = 0.15;
/// So that the threads end at about the same time.
constexpr int least_bands_per_thread = 2;

/// One stream for each direction and one for kernels would do. More leave no gap between copies.
constexpr int usual_streams = 4;
constexpr int max_streams = 16;
/// The link moves one piece of a pageable input while the host copies the next.
constexpr std::size_t upload_bytes = 2 << 20;

std::size_t bytes_in(const Operand& operand, const Extent& extent) {
  return dense_bytes({extent.box.width(), extent.box.height(), operand.shape.format, extent.images});
}

class Scheduler {
 public:
  Scheduler(Workload work, const Box& region)
      : work_(std::move(work)), whole_{region, 0, work_.operands.images} {}

  Schedule make() && {
    Phase phase = divide();
    if (is_region()) check_keeps_to_region(work_, phase.tiles, whole_.box);
    while (set_inputs_aside(phase)) phase = divide();
    schedule_.phases.push_back(std::move(phase));
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] const Policy& policy() const { return work_.policy; }
  [[nodiscard]] const Operand& main_output() const { return work_.operands[work_.operands.output(0)]; }
  [[nodiscard]] bool is_region() const { return whole_.box != main_output().whole(); }

  /// Each part of an image would then go over all of it again.
  [[nodiscard]] bool reduces() const { return work_.plans.front().compiled->has_reduction; }

  /// The device's memory that is left for tiles.
  [[nodiscard]] std::size_t room() const {
    return policy().max_device_bytes - std::min(policy().max_device_bytes, schedule_.run_bytes);
  }

  [[nodiscard]] std::vector<Tile> make_tiles(const std::vector<Extent>& extents) const {
    constexpr int tiles_worth_a_thread = 8;
    std::vector<Tile> tiles(extents.size());
    for_each_index(count(tiles), std::min(policy().threads, count(tiles) / tiles_worth_a_thread),
                   [&](int i) { tiles[i] = make_tile(work_, extents[i]); });
    return tiles;
  }

  [[nodiscard]] Phase divide() const {
    const auto is_on_host = [](const Operand& operand) { return !on_gpu(operand.device); };
    if (on_gpu(policy().device) && std::ranges::any_of(work_.operands.all, is_on_host)) return slices();
    Phase direct;
    direct.tiles.push_back(make_tile(work_, whole_));
    if (policy().device != Device::cpu() || policy().is_repeatable || work_.has_transfers()) return direct;
    return bands(direct.tiles.front().temporary_bytes).value_or(std::move(direct));
  }

  /// Each thread takes whole bands through all kernels. Nothing if that would gain nothing.
  [[nodiscard]] std::optional<Phase> bands(std::size_t temporary_bytes) const {
    std::size_t in_place = 0;  // Their halos would have these copied first.
    for (const Overlap& overlap : work_.operands.overlaps)
      in_place += dense_bytes(work_.operands[overlap.input].shape);
    if (temporary_bytes < 2 * std::max(band_bytes, in_place)) return std::nullopt;

    const std::size_t most =
        reduces() ? whole_.images : std::size_t{1} * whole_.images * whole_.box.height() / 2;
    for (auto wanted =
             static_cast<int>(std::min({temporary_bytes / band_bytes, most, std::size_t{1} << 20U}));
         wanted >= least_bands_per_thread * policy().threads; wanted /= 2) {
      const std::vector<Extent> extents = partition(whole_, wanted);
      // One from the middle shows how large the halos are.
      const Tile sample = make_tile(work_, extents[extents.size() / 2]);
      if (!repeats_sums_across(sample) && static_cast<double>(sample.temporary_bytes * extents.size()) <=
                                              (1 + most_repeated) * static_cast<double>(temporary_bytes))
        return Phase{make_tiles(extents), policy().threads};
    }
    return std::nullopt;
  }

  /// A filter in fixed point sums its halo across too, which no temporary shows.
  [[nodiscard]] bool repeats_sums_across(const Tile& band) const {
    return std::ranges::any_of(band.steps, [&](const Step& step) {
      const auto* launch = std::get_if<Launch>(&step);
      if (launch == nullptr) return false;
      const auto& [plan, source, target, region, first_image, layer] = launch->parts.front();
      const BoundPlan& bound = work_.plans[plan];
      const plan::Kernel& kernel = bound.compiled->plan.kernels[launch->kernel];
      if (!region || !kernel.filter || !kernel.filter->rounding) return false;
      const plan::Taps& y = kernel.filter->y;
      const double halo = y.window ? bound.values[kernel.uniforms[y.window->reach].slot] : y.count;
      return halo * target.height > 2 * most_repeated * region->height() * source.height;
    });
  }

  /// Slices go through the GPU side by side, so that uploads, kernels and downloads overlap.
  [[nodiscard]] Phase slices() const {
    const bool cuts_images = policy().insists_on_slices || !reduces();
    std::vector<Tile> tiles = make_tiles(
        partition(whole_, cuts_images ? policy().slices : std::min(policy().slices, whole_.images)));
    if (!policy().insists_on_slices && repeats_work(tiles))
      tiles = make_tiles(partition(whole_, whole_.images));
    const int streams = std::min(policy().slices, policy().insists_on_slices ? max_streams : usual_streams);
    Phase phase;
    for (Tile& tile : tiles) fit(std::move(tile), room() / std::min(streams, usual_streams), phase.tiles);
    const std::size_t fitting = room() / std::max<std::size_t>(phase.workspace_bytes(), 1);
    phase.lanes =
        static_cast<int>(std::clamp<std::size_t>(fitting, 1, std::min(streams, count(phase.tiles))));
    return phase;
  }

  /// As when a turn by half a right angle follows a blur, so that each band needs much of the blur.
  [[nodiscard]] bool repeats_work(const std::vector<Tile>& tiles) const {
    std::size_t sliced = 0;
    for (const Tile& tile : tiles) sliced += tile.temporary_bytes;
    return sliced > 0 && count(tiles) > whole_.images &&
           sliced > 3 * make_tile(work_, whole_).temporary_bytes;
  }

  /// Rows copy best, so columns are cut only where that saves clearly more, as under a transpose.
  [[nodiscard]] std::optional<Phase> halve(const Extent& extent) const {
    std::optional<Phase> best;
    for (const bool of_columns : {false, true}) {
      const auto both = halves(extent, main_output().shape.format, of_columns);
      if (!both || (of_columns && extent.images > 1)) continue;
      Phase tried{make_tiles({both->begin(), both->end()})};
      if (!best || tried.workspace_bytes() < best->workspace_bytes() / 8 * 7) best = std::move(tried);
    }
    return best;
  }

  /// Halves a tile until each part takes at most `wanted` bytes, as long as that helps much or is a must.
  void fit(Tile tile, std::size_t wanted, std::vector<Tile>& fitted) const {
    const std::size_t bytes = tile.workspace_bytes;
    std::optional<Phase> halved = bytes > wanted ? halve(tile.extent) : std::nullopt;
    if (halved && (bytes > room() || halved->workspace_bytes() < bytes / 4 * 3)) {
      for (Tile& half : halved->tiles) fit(std::move(half), wanted, fitted);
      return;
    }
    if (bytes > room()) {
      fail(Error::Kind::memory,
           "even a slice of {}x{} pixels needs {} bytes of GPU memory for all that it reads, and only {} may "
           "be "
           "used; allow more, or run on the CPU",
           tile.extent.box.width(), tile.extent.box.height(), with_commas(bytes), with_commas(room()));
    }
    fitted.push_back(std::move(tile));
  }

  /// Copies, ahead of all tiles, each input that is at risk or that they would fetch again and again. Says
  /// whether there was any.
  bool set_inputs_aside(const Phase& phase) {
    if (work_.operands.overlaps.empty() && phase.tiles.size() == 1) return false;
    std::vector<Box> read(work_.operands.inputs);
    std::vector<std::size_t> fetched(work_.operands.inputs);
    for (const Tile& tile : phase.tiles) {
      for (const auto& [input, box] : tile.reads) {
        read[input] = hull(read[input], box);
        if (!work_.reaches(input))
          fetched[input] += bytes_in(work_.operands[input], work_.part_of(input, box, tile.extent));
      }
    }

    const std::size_t earlier_phases = schedule_.phases.size();
    Phase within_device;
    for (int input = 0; input < work_.operands.inputs; ++input) {
      const Operand& operand = work_.operands[input];
      const bool is_bounded = !phase.tiles.front().footprints.empty();
      const Extent needed = work_.part_of(input, is_bounded ? read[input] : operand.whole(), whole_);
      if (needed.box.empty()) continue;
      const bool must = is_at_risk(work_, input, phase.tiles);
      const std::size_t bytes = bytes_in(operand, needed);
      if (work_.reaches(input)) {
        if (must) set_aside(input, needed, run_workspace, 1, within_device);
      } else if ((must || fetched[input] / 3 * 2 > bytes) && bytes <= room() / 4 * 3) {
        const int pieces = operand.is_pinned ? 1 : static_cast<int>(ceil_div(bytes, upload_bytes));
        set_aside(input, needed, run_workspace, pieces,
                  schedule_.phases.emplace_back(Phase{{}, std::min(pieces, usual_streams)}));
      } else if (must) {
        set_aside(input, work_.part_of(input, operand.whole(), whole_), host_workspace, 1,
                  schedule_.phases.emplace_back(Phase{{}, 1}));
      }
    }
    if (!within_device.tiles.empty()) schedule_.phases.push_back(std::move(within_device));
    return schedule_.phases.size() > earlier_phases;
  }

  void set_aside(int input, const Extent& extent, Base base, int pieces, Phase& phase) {
    Operand& operand = work_.operands[input];
    const BoxBuffer buffer(operand, extent, true);
    std::size_t& used = base == host_workspace ? schedule_.host_bytes : schedule_.run_bytes;
    const Operand copy = work_.buffer_for(input, buffer, base, std::exchange(used, used + buffer.bytes()));
    for (const Extent& piece : partition(extent, pieces))
      phase.tiles.push_back({piece, {Copy{input, piece, operand, copy}}});
    operand = copy;
    std::erase_if(work_.operands.overlaps, [&](const Overlap& overlap) { return overlap.input == input; });
  }

  Workload work_;
  Extent whole_;
  Schedule schedule_;
};

}  // namespace

std::size_t Phase::workspace_bytes() const {
  return std::ranges::max_element(tiles, {}, &Tile::workspace_bytes)->workspace_bytes;
}

std::size_t Schedule::device_bytes() const {
  return run_bytes + phases.back().workspace_bytes() * std::max(phases.back().lanes, 1);
}

Schedule schedule(std::span<const BoundPlan> plans, Operands operands, const Box& region,
                  const Policy& policy) {
  return Scheduler({plans, std::move(operands), policy}, region).make();
}

}  // namespace pf::runtime
