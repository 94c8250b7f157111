// Comparing vectors.
vec3 check(int column, int row, float t) {
  ivec3 i = ivec3(row, row / 3, row / 9) % 3;
  vec3 a = vec3(i), b = vec3(1, 2, 0);
  if (column == 0) return vec3(lessThan(a, b)) * t;
  if (column == 1) return vec3(lessThanEqual(a, b));
  if (column == 2) return vec3(greaterThan(i, ivec3(1)));
  if (column == 3) return vec3(greaterThanEqual(a, b));
  if (column == 4) return vec3(equal(a, b));
  if (column == 5) return vec3(notEqual(i, i.yzx));
  if (column == 6) return vec3(not(equal(a, b)));
  if (column == 7) return vec3(any(equal(a, b)), all(equal(a, b)), a != b);
  if (column == 8) return vec3(equal(bvec3(i), bvec3(b)));
  if (column == 9) return vec3(isinf(intBitsToFloat(0x7F800000 - i)));
  if (column == 10) return vec3(isnan(intBitsToFloat(0x7F800000 + i)));
  return vec3(0);
}
