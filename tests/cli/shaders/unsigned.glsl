// Unsigned integers, as hashes use them.
// All 32 bits, in parts that a float holds exactly.
vec3 bits(uint v) { return vec3(v >> 22, v >> 11 & 2047u, v & 2047u); }

uint hash(uint v) {
  v = (v ^ v >> 15) * 0x9E3779B1u;
  v = (v ^ v >> 13) * 2246822507U;
  return v ^ v >> 16;
}

vec3 check(int column, int row, float t) {
  uint u = hash(uint(row) + 1u), w = hash(u);
  if (column == 0) return bits(u);
  if (column == 1) return bits(u + w);
  if (column == 2) return bits(u - w);
  if (column == 3) return bits(-u);
  if (column == 4) return bits(u / 1000u);
  if (column == 5) return bits(u % 1000u);
  if (column == 6) return bits(u / (w >> 20 | 1u));
  if (column == 7) return bits(u >> uint(row % 32));
  if (column == 8) return vec3(u < w, u >= 0x80000000u, u <= w);
  if (column == 9) return bits(min(u, w));
  if (column == 10) return bits(max(u, w));
  if (column == 11) return bits(clamp(u, 1000000000u, 3000000000u));
  if (column == 12) return vec3(u, w, int(u)) / float(0xFFFFFFFFu);
  if (column == 13) return bits(uint(float(row) * 67108864.0));
  if (column == 14) return vec3(uvec3(u, w, row) * 1664525u >> 24u);
  if (column == 15) return vec3(lessThan(uvec3(u, w, 5), uvec3(w, u, row)));
  if (column == 16) return bits(floatBitsToUint(t));
  if (column == 17) return vec3(uintBitsToFloat(u >> 9 | 0x3F800000u));
  return vec3(0);
}
