// Follows each value to its input, tabulates, and looks for a quicker formula in each table.
#include "cpu/curves.hpp"

#include <algorithm>
#include <numeric>

#include "base/arithmetic.hpp"
#include "cpu/executables.hpp"

namespace pf::cpu {
namespace {

using ByteTable = decltype(Curve::table);

constexpr int codes = std::tuple_size_v<ByteTable>;

bool fit_step(Curve& curve) {
  const ByteTable& table = curve.table;
  curve.low = table.front();
  curve.high = table.back();
  const auto edge = std::ranges::find(table, curve.high) - table.begin();
  curve.level = std::max<std::ptrdiff_t>(edge - 1, 0);
  return std::count(table.begin(), table.begin() + edge, curve.low) +
             std::count(table.begin() + edge, table.end(), curve.high) ==
         codes;
}

bool fit_ramp(Curve& curve) {
  curve.flip = curve.table.back() < curve.table.front() ? UINT8_MAX : 0;
  const auto rising = [&](int code) -> int { return curve.table.at(code ^ curve.flip); };
  curve.low = rising(0);
  curve.high = rising(codes - 1);
  for (int code = codes - 1; rising(code) != curve.low; --code) curve.offset = rising(code) - code;
  for (int code = 0; code < codes; ++code) {
    if (rising(code) != std::clamp<int>(code + curve.offset, curve.low, curve.high)) return false;
  }
  return true;
}

/// Pixel i holds what becomes of code i, in each of its samples.
std::optional<Curve> curve_of(const std::vector<std::uint8_t>& pixels) {
  const int samples = count(pixels) / codes;
  Curve curve;
  std::iota(curve.table.begin(), curve.table.end(), 0);
  const ByteTable unchanged = curve.table;
  for (int s = 0; s < samples; ++s) {
    ByteTable table;
    for (int code = 0; code < codes; ++code) table[code] = pixels[code * samples + s];
    if (table == unchanged && count(curve.kept) % samples == 0) {
      for (int i = s; i < count(curve.kept); i += samples) curve.kept.at(i) = UINT8_MAX;
    } else if (table == curve.table || std::count(curve.kept.begin(), curve.kept.begin() + s, 0) == 0) {
      curve.table = table;
    } else {
      return std::nullopt;
    }
  }
  curve.shape =
      fit_step(curve) ? Curve::Shape::step : (fit_ramp(curve) ? Curve::Shape::ramp : Curve::Shape::any);
  return curve;
}

}  // namespace

bool maps_bytes_singly(const plan::Kernel& kernel) {
  const ir::Program& program = kernel.head;
  if (uses_position(program) || !has_like_ports_of_bytes(kernel)) return false;
  std::vector<int> inputs;  // The one that each value depends on, if any.
  for (const auto& [op, kind, operands, imm] : program.code) {
    if (is_control(op)) return false;
    int input = op == ir::Op::input ? static_cast<int>(imm) : unused;
    for (const ir::Id operand : operands) {
      if (input != unused && inputs[operand] != unused && inputs[operand] != input) return false;
      input = std::max(input, inputs[operand]);
    }
    inputs.push_back(input);
  }
  for (int s = 0; s < count(program.outputs); ++s) {
    if (const int input = inputs[program.outputs[s]]; input != unused && input != s) return false;
  }
  return true;
}

std::optional<std::vector<Curve>> curves_of(const Code& code, const device::Job& job) {
  std::vector<std::vector<std::uint8_t>> ports;
  std::vector<device::Plane> planes;
  for (const Stream& port : code.inputs) {
    std::vector<std::uint8_t>& pixels = ports.emplace_back();
    for (int i = 0; i < codes; ++i) pixels.insert(pixels.end(), port.pixel_bytes, i);
  }
  for (std::vector<std::uint8_t>& pixels : ports)
    planes.push_back({reinterpret_cast<std::byte*>(pixels.data())});
  Interpreter interpreter(code, job);
  interpreter.aim(code.inputs, planes, {}, 1);
  interpreter.aim(code.outputs, planes, {}, 1);
  interpreter.run({}, codes);

  std::vector<Curve> curves;
  for (const std::vector<std::uint8_t>& pixels : ports) {
    const std::optional<Curve> curve = curve_of(pixels);
    if (!curve) return std::nullopt;
    curves.push_back(*curve);
  }
  return curves;
}

}  // namespace pf::cpu
