// Signed integers.
// All 32 bits, in parts that a float holds exactly.
vec3 bits(uint v) { return vec3(v >> 22, v >> 11 & 2047u, v & 2047u); }
vec3 bits(int v) { return bits(uint(v)); }

vec3 check(int column, int row, float t) {
  int n = row * 37 - 1000;
  ivec3 v = ivec3(n, row, -7);
  if (column == 0) return vec3(n + 3, n - row, n * row);
  if (column == 1) return vec3(n / 7, row / 5, row % 5);
  if (column == 2) return vec3(1000 / (row + 1), 1000 % (row + 1), -n);
  if (column == 3) return bits(n * 123456789);
  if (column == 4) return bits(n << row % 32);
  if (column == 5) return bits(n * 65537 >> row % 32);
  if (column == 6) return vec3(n & 0xF0, n | 017, n ^ row);
  if (column == 7) return vec3(~v);
  if (column == 8) return vec3(abs(v) + sign(v));
  if (column == 9) return vec3(min(v, 5) + max(v, v.yzx));
  if (column == 10) return vec3(clamp(v, -3, 40));
  if (column == 11) return vec3(v * 2 - v / 3 + (v << 2) + (v & 6));
  if (column == 12) return vec3(1 + row * 2 << 1 & 60 | 1 ^ row);
  if (column == 13) { n += 5; n *= 3; n /= 2; n &= 1023; n %= 100; n <<= 3; n >>= 1; n |= 1; n ^= 6; return vec3(n); }
  if (column == 14) return bits(floatBitsToInt(t));
  if (column == 15) return vec3(intBitsToFloat(0x3F800000 + row * 4096));
  return vec3(0);
}
