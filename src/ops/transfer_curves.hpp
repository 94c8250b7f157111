// Power curves, such as sRGB's, inside a trace. They are written around 1, so that white stays exactly white.
#pragma once

#include "base/color_space.hpp"
#include "ir/value.hpp"

namespace pf::ops {

inline ir::Value decode_power(ir::Value signal, const PowerCurve& curve) {
  if (curve.exponent == 1) return signal;
  const ir::Value base = fma(signal - 1.0F, 1 / static_cast<float>(1 + curve.offset), 1.0F);
  const ir::Value power = pow(max(base, 0.0F), static_cast<float>(curve.exponent));
  const ir::Value line = signal * (1 / static_cast<float>(curve.slope));
  return select(signal > static_cast<float>(curve.knee), power, line);
}

inline ir::Value encode_power(ir::Value light, const PowerCurve& curve) {
  if (curve.exponent == 1) return light;
  const ir::Value root = pow(max(light, 0.0F), 1 / static_cast<float>(curve.exponent));
  const ir::Value power = fma(root - 1.0F, static_cast<float>(1 + curve.offset), 1.0F);
  const ir::Value line = light * static_cast<float>(curve.slope);
  return select(light > static_cast<float>(curve.knee / curve.slope), power, line);
}

}  // namespace pf::ops
