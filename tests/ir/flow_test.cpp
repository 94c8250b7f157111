// Tracing control flow, read as the text that it prints.
#include "ir/flow.hpp"

#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

namespace pf::ir {
namespace {

Program program_of(const std::function<Value(Value, Value)>& function) {
  HostProgram host;
  return trace(host, {{Kind::f32}, {Kind::i32}}, [&](const Pixel& p) { return Pixel{function(p[0], p[1])}; });
}

std::string text_of(const std::function<Value(Value, Value)>& function) {
  return "\n" + to_text(program_of(function));
}

TEST(Flow, ALoopReadsOnlyTheVariablesThatItChanges) {
  EXPECT_EQ(text_of([](Value p, Value n) {
              const Variable sum(0.0F);
              const Variable step(p);
              const Variable unread(0);
              loop(n, [&](const Block& rounds) {
                sum.set(sum.get() + step.get());
                unread.set(rounds.round());
                branch(sum.get() > 1.0F, [&](const Block&) { rounds.leave(); });
              });
              return sum.get();
            }),
            R"(
v0 = variable(0.0)
v1 = loop(in1)
  v2 = read(v0)
  v3 = add(v2, in0)
  assign(v0, v3)
  v4 = less(1.0, v3)
  leave(v1, v4)
end(v1)
v5 = read(v0)
yield v5
)");
}

TEST(Flow, AValueIsReusedInsideBlocksButNotAfterThem) {
  EXPECT_EQ(text_of([](Value p, Value n) {
              const Variable result(sqrt(p));
              branch(n < 3, [&](const Block&) { result.set(abs(p) + sqrt(p)); });
              const Value after = abs(p);
              return after + result.get();
            }),
            R"(
v0 = sqrt(in0)
v1 = variable(v0)
v2 = less(in1, 3)
v3 = branch(v2)
  v4 = abs(in0)
  v5 = add(v4, v0)
  assign(v1, v5)
end(v3)
v6 = abs(in0)
v7 = read(v1)
v8 = add(v6, v7)
yield v8
)");
}

TEST(Flow, ConstantConditionsAndBlocksWithoutEffectLeaveNoTrace) {
  EXPECT_EQ(text_of([](Value p, Value n) {
              const Variable result(0.0F);
              branch(boolean(true), [&](const Block& function) {
                function.leave(boolean(false));
                result.set(abs(p));
                function.leave();
                result.set(2.0F);
              });
              branch(boolean(false), [&](const Block&) { result.set(3.0F); });
              loop(-1, [&](const Block&) { result.set(4.0F); });
              loop(n, [&](const Block& rounds) { rounds.leave(p < 1.0F); });
              return result.get();
            }),
            "\nv0 = abs(in0)\nyield v0\n");
}

TEST(Flow, OnlyLeavesOutliveTheirBlock) {
  const auto escaping = [](const std::function<Value(Value)>& make) {
    return text_of([&](Value p, Value n) {
      Value inner = p;
      loop(n, [&](const Block&) { inner = make(p); });
      return inner + 1;
    });
  };
  EXPECT_EQ(escaping([](Value) { return pixel_x(); }), "\nv0 = add(x, 1)\nyield v0\n");
  EXPECT_THROW(escaping([](Value p) { return abs(p); }), std::logic_error);
}

TEST(Flow, PickIsALookupOrSelectsOrNothing) {
  EXPECT_EQ(text_of([](Value, Value n) { return pick(n, std::array<Value, 2>{2.0F, Scalar(3)}); }),
            "\nv0 = lookup(in1, 2.0, u0)\nyield v0\n");
  EXPECT_EQ(text_of([](Value p, Value n) { return pick(n, std::array<Value, 2>{2.0F, p}); }),
            "\nv0 = equal(in1, 1)\nv1 = select(v0, in0, 2.0)\nyield v1\n");
  EXPECT_EQ(text_of([](Value p, Value) { return pick(1, std::array<Value, 2>{2.0F, p}); }), "\nyield in0\n");
}

TEST(Flow, ALoopCostsItsRounds) {
  const auto cost_of = [](int rounds) {
    return cost(program_of([&](Value p, Value) {
      const Variable v(p);
      loop(rounds, [&](const Block&) { v.set(sqrt(v.get())); });
      return v.get();
    }));
  };
  EXPECT_GT(cost_of(20), 8 * cost_of(2));
  EXPECT_GT(cost_of(INT32_MAX), cost_of(20));
}

}  // namespace
}  // namespace pf::ir
