// Constructors, conversions and arithmetic between scalars and vectors.
const vec3 offset = vec3(1, 2, 3) * 0.5;

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  if (column == 0) return vec3(1e-1, .5, 2.) + 1.5f * t;
  if (column == 1) return vec3(a.xy, row) + vec3(t, b.yz);
  if (column == 2) return vec3(vec4(a, 1)) + vec3(vec2(t), 1u);
  if (column == 3) return vec3(ivec3(a * 7.0));
  if (column == 4) return vec3(uvec3(abs(a) * 9.0));
  if (column == 5) return vec3(bvec3(row % 2, t, 0.0));
  if (column == 6) return vec3(float(t > 0.0), int(row < 9), uint(true));
  if (column == 7) return vec3(row / 3, row / 3.0, 7 / 2);
  if (column == 8) return a * row + ivec3(1, 2, 3);
  if (column == 9) return -a + +b - offset;
  if (column == 10) return 2.0 / b.z * a / (b * b + 1.0);
  if (column == 11) return 1.0 - a - 2.0 * (b - t) / 4.0;
  if (column == 12) return vec3(float(a), int(b.z), bool(row));
  if (column == 13) { a += b; a *= t; a -= 1.0; a /= b.z; return a; }
  if (column == 14) { vec3 old = a++; return old * --b + a; }
  if (column == 15) { float u, v; u = v = t * 2.0; float w = (u += 1.0, u * v); return vec3(u, v, w); }
  if (column == 16) { highp float h = t; mediump vec2 m = vec2(h, 2); return vec3(m, 0); }
  return vec3(0);
}
