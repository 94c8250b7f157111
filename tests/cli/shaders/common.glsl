// Rounding, limiting and blending.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  vec3 quarters = vec3(row - 32, row, -row) / 4.0;
  if (column == 0) return abs(a);
  if (column == 1) return sign(quarters);
  if (column == 2) return floor(quarters);
  if (column == 3) return ceil(quarters);
  if (column == 4) return trunc(quarters);
  if (column == 5) return roundEven(quarters);
  if (column == 6) return round(quarters + 0.1);
  if (column == 7) return fract(quarters);
  if (column == 8) return mod(quarters, 2.0);
  if (column == 9) return mod(quarters + 0.1, vec3(1.5, -2, 3));
  if (column == 10) return min(a, b) + 2.0 * min(a, 0.5);
  if (column == 11) return max(a, b) + 2.0 * max(a, 0.5);
  if (column == 12) return clamp(a, 0.0, 1.0);
  if (column == 13) return clamp(a, b - 1.0, b);
  if (column == 14) return mix(a, b, t);
  if (column == 15) return mix(a, b, a);
  if (column == 16) return mix(a, b, lessThan(a, b));
  if (column == 17) return step(1.0, quarters);
  if (column == 18) return step(a, b);
  if (column == 19) return smoothstep(-0.5, 1.0, a);
  if (column == 20) return smoothstep(b - 2.0, b, a);
  if (column == 21) return fma(a, b, a.zxy);
  if (column == 22) { vec3 rest = modf(quarters, a); return a + 100.0 * rest; }
  return vec3(0);
}
