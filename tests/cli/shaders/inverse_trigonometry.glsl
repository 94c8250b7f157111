// The inverse circular functions.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  if (column == 0) return asin(vec3(t, t * t, t / 3.0));
  if (column == 1) return acos(vec3(t, t * t, t / 3.0));
  if (column == 2) return atan(a * 4.0);
  if (column == 3) return atan(a, b);
  if (column == 4) return atan(b.yzx, -a);
  return vec3(0);
}
