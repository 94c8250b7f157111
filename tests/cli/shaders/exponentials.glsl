// Powers, roots and logarithms.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  vec3 positive = a * a + 0.01;
  if (column == 0) return exp(a);
  if (column == 1) return exp2(a * 4.0);
  if (column == 2) return log(positive);
  if (column == 3) return log2(positive);
  if (column == 4) return sqrt(positive);
  if (column == 5) return inversesqrt(positive);
  if (column == 6) return pow(positive, b);
  if (column == 7) return pow(positive, vec3(2, 0.5, -3));
  if (column == 8) return pow(vec3(2, 10, 0), abs(b));
  return vec3(0);
}
