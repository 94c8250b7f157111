// Bounds inference says what a tile reads, halo and all. Its buffers share one workspace.
#include "runtime/tile.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "base/formats.hpp"
#include "runtime/partition.hpp"
#include "runtime/regions.hpp"

namespace pf::runtime {
namespace {

using plan::Box;
using plan::Buffer;

/// Gives each buffer the first gap that holds it.
class Workspace {
 public:
  std::size_t take(std::size_t bytes) {
    std::size_t start = 0;
    for (const auto& [begin, end] : taken_) {
      if (begin - start >= bytes) break;
      start = end;
    }
    if (bytes > 0) taken_[start] = start + bytes;
    peak_ = std::max(peak_, start + bytes);
    return start;
  }

  void give_back(std::size_t start) { taken_.erase(start); }
  [[nodiscard]] std::size_t peak() const { return peak_; }

 private:
  std::map<std::size_t, std::size_t> taken_;
  std::size_t peak_ = 0;
};

bool are_consecutive(const std::vector<int>& rising) {
  return rising.back() - rising.front() < count(rising);
}

class TileMaker {
 public:
  TileMaker(const Workload& work, const Extent& extent)
      : work_(work),
        operands_(work.operands),
        tile_{extent},
        first_plan_(work.plans.size() > 1 ? extent.first_image : 0),
        plans_(work.plans.subspan(first_plan_, work.plans.size() > 1 ? extent.images : 1)),
        has_filter_(
            std::ranges::any_of(plans_, [](const BoundPlan& plan) { return plan.compiled->has_filter; })) {}

  Tile make() && {
    const bool has_transfers = work_.has_transfers();
    std::vector<Copy> deliveries;
    if (has_transfers || tile_.extent.box != operands_[operands_.output(0)].whole()) {
      infer_bounds(has_transfers || !operands_.overlaps.empty() || work_.policy.bounds_inputs);
      fetch_inputs();
      deliveries = divert_outputs();
    }
    for (const std::vector<int>& group : groups()) add_launches(group);
    tile_.steps.insert(tile_.steps.end(), deliveries.begin(), deliveries.end());
    tile_.workspace_bytes = workspace_.peak();
    return std::move(tile_);
  }

 private:
  /// One buffer of a plan, for each member of a group.
  struct Temporary {
    std::size_t start = 0;
    std::vector<Planes> planes;
  };

  void infer_bounds(bool of_inputs) {
    std::vector<Box> shares;
    for (int i = 0; i < operands_.outputs(); ++i)
      shares.push_back(work_.share_of(operands_.output(i), tile_.extent.box));
    const std::span outputs = std::span(operands_.all).subspan(operands_.inputs);
    for (const BoundPlan& plan : plans_)
      tile_.footprints.push_back(footprint_of(plan, shares, outputs, of_inputs));

    for (int number = 0; of_inputs && number < operands_.inputs; ++number) {
      const bool is_listed = operands_.main_inputs > 1 && number < operands_.main_inputs;
      if (is_listed && (number < first_plan_ || number >= first_plan_ + count(plans_))) continue;
      const Box read = is_listed ? used_by(number - first_plan_, Buffer::Role::input, 0, number)
                                 : used(Buffer::Role::input, operands_.input_index(number), number);
      if (!read.empty()) tile_.reads.emplace_back(number, read);
    }
  }

  [[nodiscard]] Box used_by(int member, Buffer::Role role, int index, int operand) const {
    return box_used(plans_[member], tile_.footprints[member], role, index, operands_[operand].shape);
  }

  [[nodiscard]] Box used(Buffer::Role role, int index, int operand) const {
    Box all;
    for (int member = 0; member < count(plans_); ++member)
      all = hull(all, used_by(member, role, index, operand));
    return all;
  }

  const Operand& replace(int operand, const Box& box, bool for_filter) {
    const BoxBuffer buffer(operands_[operand], work_.part_of(operand, box, tile_.extent), for_filter);
    return replaced_[operand] =
               work_.buffer_for(operand, buffer, tile_workspace, workspace_.take(buffer.bytes()));
  }

  void fetch_inputs() {
    for (const auto& [number, box] : tile_.reads) {
      if (work_.reaches(number)) continue;
      tile_.steps.emplace_back(Copy{number, work_.part_of(number, box, tile_.extent), operands_[number],
                                    replace(number, box, has_filter_)});
    }
  }

  /// A kernel that makes several outputs may write more of one than is this tile's to write.
  std::vector<Copy> divert_outputs() {
    std::vector<Copy> deliveries;
    for (int i = 0; i < operands_.outputs(); ++i) {
      const int number = operands_.output(i);
      const Box share = work_.share_of(number, tile_.extent.box);
      const Box written = used(Buffer::Role::output, i, number);
      if (written.empty() || (work_.reaches(number) && written == share)) continue;
      const Operand& buffer = replace(number, written, false);
      if (!share.empty())
        deliveries.push_back({number, work_.part_of(number, share, tile_.extent), buffer, operands_[number]});
    }
    return deliveries;
  }

  /// The run's plans that are one and the same, by their indices.
  [[nodiscard]] std::vector<std::vector<int>> groups() const {
    std::vector<std::vector<int>> groups;
    for (int plan = first_plan_; plan < first_plan_ + count(plans_); ++plan) {
      const auto group =
          std::ranges::find(groups, work_.plans[plan].compiled.get(),
                            [&](const auto& members) { return work_.plans[members.front()].compiled.get(); });
      (group == groups.end() ? groups.emplace_back() : *group).push_back(plan);
    }
    return groups;
  }

  [[nodiscard]] Extent extent_of(int plan, const Box& box) const {
    return work_.plans.size() > 1 ? Extent{box, plan, 1}
                                  : Extent{box, tile_.extent.first_image, tile_.extent.images};
  }

  void add_launches(const std::vector<int>& group) {
    const plan::Plan& plan = work_.plans[group.front()].compiled->plan;
    temporaries_.clear();
    for (int k = 0; k < count(plan.kernels); ++k) {
      Launch launch{k, extent_of(group.front(), {}).images};
      const plan::Kernel& kernel = plan.kernels[k];
      launch.parts.reserve(group.size());
      launch.places.reserve(group.size() *
                            (kernel.inputs.size() + kernel.outputs.size() + kernel.gathered.size()));
      if (runs_as_batch(kernel, group)) {
        add_batch(launch, group);
      } else {
        for (int member = 0; member < count(group); ++member) add_part(launch, group, member);
      }
      if (!launch.parts.empty()) tile_.steps.emplace_back(std::move(launch));
      std::erase_if(temporaries_, [&](const auto& entry) {
        const bool is_spent = plan.buffers[entry.first].last_reader <= k && !work_.policy.is_repeatable;
        if (is_spent) workspace_.give_back(entry.second.start);
        return is_spent;
      });
    }
  }

  /// Past a crop to one size, the images of a list differ only in their device numbers. One job for all then
  /// spares the host its work for each.
  [[nodiscard]] bool runs_as_batch(const plan::Kernel& kernel, const std::vector<int>& group) const {
    constexpr int most_in_a_grid = 65'535;
    if (!kernel.prologue || count(group) < 2 || count(group) > most_in_a_grid || !tile_.footprints.empty())
      return false;
    const plan::Plan& plan = work_.plans[group.front()].compiled->plan;
    std::vector slots{kernel.width_slot, kernel.height_slot};
    for (const auto* ports : {&kernel.inputs, &kernel.outputs, &kernel.gathered, &kernel.sources}) {
      for (const plan::Port& port : *ports) {
        const Buffer& buffer = plan.buffers[port.buffer];
        const bool is_listed =
            buffer.role == Buffer::Role::input && buffer.index == 0 && operands_.main_inputs > 1;
        if (is_listed || (buffer.role <= Buffer::Role::output && !are_consecutive(group))) return false;
        slots.insert(slots.end(), {buffer.width_slot, buffer.height_slot});
        if (port.origin) slots.insert(slots.end(), {port.origin->x_slot, port.origin->y_slot});
        if (buffer.role == Buffer::Role::table)
          std::ranges::copy(plan.tables[buffer.index].argument_slots, std::back_inserter(slots));
      }
    }
    for (const auto* numbers : {&kernel.uniforms, &kernel.prologue->given}) {
      for (const plan::Uniform& number : *numbers) {
        for (int layer = 0; !number.is_on_device && layer < kernel.layers; ++layer)
          slots.push_back(number.slot_of(layer));
      }
    }
    const auto bits = [&](int member, int slot) {
      return std::bit_cast<std::uint64_t>(work_.plans[member].values[slot]);
    };
    return std::ranges::all_of(group, [&](int member) {
      return std::ranges::all_of(slots,
                                 [&](int slot) { return bits(member, slot) == bits(group.front(), slot); });
    });
  }

  /// The places of the first two images give the strides.
  void add_batch(Launch& launch, const std::vector<int>& group) {
    Launch second{launch.kernel};
    add_part(launch, group, 0);
    add_part(second, group, 1);
    for (int i = 0; i < count(launch.places); ++i)
      launch.places[i].batch_stride = second.places[i].offset - launch.places[i].offset;
    launch.images = count(group);
    if (are_consecutive(group)) return;
    for (const int plan : group) launch.offsets.push_back(plan - group.front());
  }

  void add_part(Launch& launch, const std::vector<int>& group, int member) {
    const BoundPlan& bound = work_.plans[group[member]];
    const plan::Kernel& kernel = bound.compiled->plan.kernels[launch.kernel];
    const Buffer& result = bound.compiled->plan.buffers[kernel.outputs.front().buffer];
    Launch::Part part{group[member], bound.size(kernel.width_slot, kernel.height_slot),
                      bound.size(result.width_slot, result.height_slot), std::nullopt,
                      extent_of(group[member], {}).first_image};
    if (const plan::Footprint* footprint = tile_.footprint_of(part.plan)) {
      const Box& box = footprint->kernels[launch.kernel].target;
      if (box.empty()) return;
      if (box != Box{0, 0, part.target.width, part.target.height}) part.region = box;
    }
    for (; part.layer < kernel.layers; ++part.layer) {
      launch.parts.push_back(part);
      for (const auto* ports : {&kernel.inputs, &kernel.outputs, &kernel.gathered, &kernel.sources}) {
        for (const plan::Port& port : *ports)
          launch.places.push_back(place_of(port, port.plane_of(part.layer), group, member));
      }
    }
  }

  Place place_of(const plan::Port& port, int plane, const std::vector<int>& group, int member) {
    const int plan = group[member];
    const BoundPlan& bound = work_.plans[plan];
    const Buffer& buffer = bound.compiled->plan.buffers[port.buffer];
    const int image = extent_of(plan, {}).first_image;
    if (buffer.role == Buffer::Role::table) {
      const std::ptrdiff_t width = bound.size(buffer.width_slot, buffer.height_slot).width;
      return {operands_.base_of_table(buffer.index, plan, count(work_.plans)), 0, width * port.pixel_bytes()};
    }
    if (buffer.role == Buffer::Role::temporary) {
      if (!temporaries_.contains(port.buffer)) temporaries_[port.buffer] = allocate(port.buffer, group);
      return temporaries_[port.buffer].planes[member][plane].at(image, 0);
    }
    const int number = buffer.role == Buffer::Role::input ? operands_.input(buffer.index, image)
                                                          : operands_.output(buffer.index);
    const auto replacement = replaced_.find(number);
    const Operand& operand = replacement != replaced_.end() ? replacement->second : operands_[number];
    Place place = operand.planes[buffer.first_plane + plane].at(image, buffer.first_row);
    place.pitch *= buffer.row_step;
    return place;
  }

  Temporary allocate(int index, const std::vector<int>& group) {
    std::vector<BoxBuffer> buffers;
    std::size_t bytes = 0;
    for (const int plan : group) {
      const Buffer& buffer = work_.plans[plan].compiled->plan.buffers[index];
      const auto [width, height] = work_.plans[plan].size(buffer.width_slot, buffer.height_slot);
      const plan::Footprint* footprint = tile_.footprint_of(plan);
      const Box box = footprint != nullptr ? footprint->buffers[index] : Box{0, 0, width, height};
      bytes += buffers.emplace_back(buffer.storage, width, extent_of(plan, box), has_filter_).bytes();
    }
    tile_.temporary_bytes += bytes;
    Temporary temporary{workspace_.take(bytes), {}};
    for (std::size_t start = temporary.start; const BoxBuffer& buffer : buffers)
      temporary.planes.push_back(buffer.at(tile_workspace, std::exchange(start, start + buffer.bytes())));
    return temporary;
  }

  const Workload& work_;
  const Operands& operands_;
  Tile tile_;
  int first_plan_;
  std::span<const BoundPlan> plans_;  // The tile's own.
  bool has_filter_;
  Workspace workspace_;
  std::map<int, Operand> replaced_;       // By the operand's number.
  std::map<int, Temporary> temporaries_;  // By the buffer's index in its plan.
};

}  // namespace

bool Workload::has_transfers() const {
  return std::ranges::any_of(
      operands.all, [&](const Operand& operand) { return !pf::reaches(policy.device, operand.device); });
}

Operand Workload::buffer_for(int operand, const BoxBuffer& buffer, Base base, std::size_t offset) const {
  return {operands[operand].shape, base == host_workspace ? Device::cpu() : policy.device, false,
          buffer.at(base, offset)};
}

Box Workload::share_of(int output_operand, const Box& box) const {
  const Shape& main = operands[operands.output(0)].shape;
  const Shape& other = operands[output_operand].shape;
  if (other.width == main.width && other.height == main.height &&
      other.format.subsampling == main.format.subsampling)
    return box;
  const auto x = [&](int at) { return edge(0, other.width, at, main.width, chroma_step_x(other.format)); };
  const auto y = [&](int at) { return edge(0, other.height, at, main.height, chroma_step_y(other.format)); };
  return {x(box.left), y(box.top), x(box.right), y(box.bottom)};
}

Extent Workload::part_of(int operand, const Box& box, const Extent& extent) const {
  return operands[operand].shape.batch > 1 ? Extent{box, extent.first_image, extent.images} : Extent{box};
}

Tile make_tile(const Workload& work, const Extent& extent) { return TileMaker(work, extent).make(); }

}  // namespace pf::runtime
