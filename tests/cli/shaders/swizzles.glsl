// Reading and writing components, by name and by index.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  vec4 v = vec4(a, 4);
  if (column == 0) return a.zyx;
  if (column == 1) return v.wwx + v.bga + v.stq;
  if (column == 2) return v.wzyx.yzw.zxy;
  if (column == 3) return (a + b).yzx;
  if (column == 4) return a.xxyy.zwx;
  if (column == 5) return vec3(a[2], v[row % 4], b[row % 3]);
  if (column == 6) { a.zx = b.xy; return a; }
  if (column == 7) { a.xyz = a.yzx; return a; }
  if (column == 8) { v.wy += a.xz; v.x *= 3.0; return v.xyw; }
  if (column == 9) { v.wzy.xy = b.xy; return v.yzw; }
  if (column == 10) { a[row % 3] = 9.0; return a; }
  if (column == 11) { v[row & 3] -= t; v.y++; return v.xyw; }
  if (column == 12) return vec3(ivec4(row, 1, 2, 3).zxw);
  if (column == 13) return vec3(a.length(), v.length(), v.xy.length());
  return vec3(0);
}
