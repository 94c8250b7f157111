// Builds each chain in the order of the text, and collects the outputs.
#include "text/build.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "base/budget.hpp"

namespace pf::text {
namespace {

using ops::NamedPicture;
using ops::Picture;

void add_output(std::vector<NamedPicture>& outputs, NamedPicture output, const Location& where) {
  if (std::ranges::count(outputs, output.name, &NamedPicture::name) != 0) {
    where.fail("two outputs are called '{}'; give one another name", output.name);
  }
  Budget::reach(where);
  Budget::spend(Resource::outputs);
  outputs.push_back(std::move(output));
}

/// Gives the last of them.
Picture add_outputs(std::vector<NamedPicture> made, std::vector<NamedPicture>& outputs,
                    const Location& where) {
  for (NamedPicture& output : made) add_output(outputs, std::move(output), where);
  return outputs.back().picture;
}

void check_layers(const ops::Args& args, const Picture& in) {
  for (const std::optional<ops::Arg>& arg : args.values()) {
    const int layers = arg && !arg->numbers.empty() ? arg->numbers[0].layers() : 1;
    if (layers > 1 && layers != in.layers())
      arg->where.fail("this has a number for each of {} channels, but the image has {}", layers,
                      in.format.channels());
  }
}

void spend_on(std::span<const ir::Node> nodes) {
  for (const ir::Node& node : nodes) {
    if (const auto* map = std::get_if<ir::Map>(&node.work)) {
      Budget::spend(Resource::instructions, map->program.code.size());
    } else if (const auto* resample = std::get_if<ir::Resample>(&node.work)) {
      Budget::spend(Resource::numbers, resample->taps.size());
      if (resample->window) Budget::spend(Resource::instructions, resample->window->program.code.size());
    }
  }
}

Picture build_chain(const Chain& chain, const Scope& scope, ir::Graph* graph, bool flattens,
                    std::vector<NamedPicture>& outputs) {
  Picture picture = chain.source.empty() ? Picture{graph} : scope.at(chain.source).picture;
  for (const auto& stage : chain.stages) {
    const ops::Op& op = *stage->op;
    check_takes(op, picture, stage->where);
    Budget::reach(stage->where);
    const std::size_t earlier_nodes = graph->nodes.size();
    const ops::Args args = evaluate(*stage, scope, graph->host());
    check_layers(args, picture);
    if (flattens && op.drops_alpha != nullptr && op.drops_alpha(args)) picture = flatten(picture);
    try {
      picture = op.build_outputs == nullptr
                    ? build(op, picture, args)
                    : add_outputs(op.build_outputs(picture, args), outputs, stage->where);
    } catch (const ir::NotOnHost& needed) {
      refuse_device_number(needed, *stage, args, graph->host());
    }
    spend_on(std::span(graph->nodes).subspan(earlier_nodes));
  }
  return picture;
}

}  // namespace

std::vector<NamedPicture> build_outputs(const Script& script, Scope scope, const Picture& input,
                                        bool flattens) {
  const Budget budget;
  std::vector<NamedPicture> outputs;
  scope[std::string(main_input)] = {.kind = ops::Arg::Kind::image, .picture = input};
  for (const auto& [role, name, where, chain] : script.images) {
    if (role == NamedImage::Role::input) continue;
    const Picture picture = build_chain(chain, scope, input.graph, flattens, outputs);
    scope[name] = {.kind = ops::Arg::Kind::image, .picture = picture};
    if (role == NamedImage::Role::output) add_output(outputs, {name, picture}, where);
  }
  const Picture result = build_chain(script, scope, input.graph, flattens, outputs);

  // A result that is an output already keeps its name, and is not made twice.
  if (!script.stages.empty() && script.stages.back()->op->build_outputs != nullptr) return outputs;
  const auto source = std::ranges::find(script.images, script.source, &NamedImage::name);
  if (script.stages.empty() && source != script.images.end() && source->role == NamedImage::Role::output) {
    std::ranges::stable_partition(outputs,
                                  [&](const NamedPicture& output) { return output.name != script.source; });
  } else {
    outputs.push_back({std::string(main_output), result});
  }
  return outputs;
}

}  // namespace pf::text
