// The circular and hyperbolic functions.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  if (column == 0) return sin(a * 5.0);
  if (column == 1) return cos(a * 5.0);
  if (column == 2) return tan(a * 0.35);
  if (column == 3) return radians(a * 90.0);
  if (column == 4) return degrees(a);
  if (column == 5) return sinh(a);
  if (column == 6) return cosh(a);
  if (column == 7) return tanh(a * 2.0);
  if (column == 8) return asinh(a * 3.0);
  if (column == 9) return acosh(1.5 + a * a);
  if (column == 10) return atanh(a / 4.0);
  return vec3(0);
}
