// Where the planner puts loops, and what their step budget adds to them.
#include <gmock/gmock.h>

#include <array>

#include "base/arithmetic.hpp"
#include "ir/flow.hpp"
#include "plan/plan.hpp"

namespace pf::plan {
namespace {

using ir::Block;
using ir::NodeId;
using ir::Op;
using ir::Pixel;
using ir::Value;
using testing::ElementsAre;

/// Takes square roots until the value is small.
Value shrink(Value start, Value rounds) {
  const ir::Variable v(start);
  loop(rounds, [&](const Block& block) {
    block.leave(v.get() < 2.0F);
    v.set(sqrt(v.get()));
  });
  return v.get();
}

class FlowPlan : public testing::Test {
 protected:
  NodeId map(NodeId from, const std::function<Value(Value)>& function) {
    return graph_.map(from, [&](const Pixel& p) { return Pixel{function(p[0])}; });
  }

  NodeId looping(NodeId from) {
    return map(from, [](Value v) { return shrink(v, 2); });
  }
  NodeId doubled(NodeId from) {
    return map(from, [](Value v) { return v + v; });
  }
  NodeId corner(NodeId from) {
    return map(from, [](Value v) { return load(v, 0, 0); });
  }
  NodeId blurred(NodeId from) { return graph_.resample(from, {.taps = {1, 2, 1}}); }

  std::vector<Kernel> kernels(NodeId result, int max_steps = 1000) {
    graph_.outputs = {{.node = result, .storage = {}}};
    return make_plan(graph_, {.max_steps = max_steps}).kernels;
  }

  std::vector<std::string> outline(NodeId result) {
    std::vector<std::string> words;
    for (const Kernel& kernel : kernels(result)) {
      const auto loops = std::ranges::count(kernel.head.code, Op::loop, &ir::Instruction::op) +
                         std::ranges::count(kernel.tail.code, Op::loop, &ir::Instruction::op);
      words.push_back(std::string(kernel.filter ? "filter" : "map") + std::string(loops, '*'));
    }
    return words;
  }

  ir::HostProgram host_;
  ir::Graph graph_{host_};
  NodeId input_ = map(graph_.input(0, {}, 64, 48), ir::as_float);
};

// A star is a loop.
TEST_F(FlowPlan, ALoopFusesOnlyWhereItRunsOnceAPixel) {
  EXPECT_THAT(outline(doubled(looping(looping(corner(input_))))), ElementsAre("map**"));
  EXPECT_THAT(outline(corner(doubled(looping(input_)))), ElementsAre("map*", "map"));
  EXPECT_THAT(outline(blurred(doubled(looping(input_)))), ElementsAre("map*", "filter"));
  EXPECT_THAT(outline(looping(blurred(input_))), ElementsAre("filter", "map*"));

  const NodeId shared = looping(input_);
  const NodeId sharpened = graph_.map({doubled(shared), blurred(shared)}, 64, 48,
                                      [](const Pixel& p) { return Pixel{p[0] - p[1]}; });
  EXPECT_THAT(outline(sharpened), ElementsAre("map*", "filter"));
}

TEST_F(FlowPlan, ABranchFusesAnywhere) {
  const auto branching = [](Value v) {
    const ir::Variable result(v);
    branch(v > 1.0F, [&](const Block&) { result.set(abs(v)); });
    return result.get();
  };
  EXPECT_THAT(outline(map(blurred(corner(map(input_, branching))), branching)), ElementsAre("filter"));
}

TEST_F(FlowPlan, TheBudgetGoesWhereConstantsProveItIdle) {
  const NodeId nested = map(input_, [](Value v) {
    const ir::Variable sum(0.0F);
    ir::loop(10, [&](const Block& outer) { sum.set(sum.get() + shrink(v, outer.round() + 1)); });
    return sum.get();
  });
  EXPECT_FALSE(contains(kernels(nested, 110)[0].head, Op::overrun));
  EXPECT_TRUE(contains(kernels(nested, 109)[0].head, Op::overrun));
}

TEST_F(FlowPlan, TheBudgetAddsNothingToTheRoundsOfAnInnermostLoop) {
  EXPECT_EQ("\n" + to_text(kernels(map(
                       input_, [](Value v) { return shrink(v, Value(ir::Scalar(5), ir::Kind::i32)); }))[0]),
            R"(
v0 = as_float(in0)
v1 = variable(v0)
v2 = branch(true)
  v3 = min(u0, 1000)
  v4 = loop(v3)
    v5 = read(v1)
    v6 = less(v5, 2.0)
    leave(v2, v6)
    v7 = sqrt(v5)
    assign(v1, v7)
  end(v4)
  v8 = less(1000, u0)
  overrun(v8)
end(v2)
v9 = read(v1)
yield v9
)");
}

TEST_F(FlowPlan, EqualTablesShareTheirUniforms) {
  const Kernel kernel = kernels(map(input_, [](Value v) {
    const std::array<Value, 3> table{1.0F, ir::Scalar(2), 3.0F};
    return pick(truncate(v), table) * pick(round_to_int(v), table);
  }))[0];
  EXPECT_EQ(count(kernel.uniforms), 3);
  EXPECT_THAT(to_text(kernel), testing::HasSubstr(", from u0)"));
}

}  // namespace
}  // namespace pf::plan
