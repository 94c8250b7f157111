// Loops whose lengths differ from pixel to pixel.
int collatz(int n) {
  int steps = 0;
  while (n != 1) {
    n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    ++steps;
  }
  return steps;
}

ivec2 factors(int n) {
  for (int i = 2; i < n; i++) {
    for (int j = i; i * j <= n; j++) {
      if (i * j == n) return ivec2(i, j);
    }
  }
  return ivec2(1, n);
}

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  if (column == 0) return vec3(collatz(row + 1), factors(row));
  if (column == 1) { for (int i = 0; i < row; i++) a += b / 8.0; return a; }
  if (column == 2) { for (int i = 0; i < 4; i++) a = a.yzx * 0.5 + float(i); return a; }
  if (column == 3) { for (int i = 0; i < 100; i++) { if (i % 3 == 0) continue; if (i > row) break; a.x++; } return a; }
  if (column == 4) { int i = row; do { a.y += 1.0; i -= 7; } while (i > 0); return a; }
  if (column == 5) { int i = 0; do { if (i % 2 == 0) continue; a.z++; } while (++i < row); return a; }
  if (column == 6) { for (float s = 0.0; s < t; s += 0.125) a.x += s; return a; }
  if (column == 7) { int i = 0, j; for (j = row; i < j; i += 2, j--); return vec3(i, j, 0); }
  if (column == 8) { for (;;) { a.z *= 2.0; if (a.z > 20.0) break; } return a; }
  if (column == 9) { int i = row; while (i-- > 50) a.x++; return vec3(a.xy, i); }
  if (column == 10) { for (int i = 0; i < 10; i++) { if (i == row % 5) i += 3; a.x += float(i); } return a; }
  if (column == 11) { for (uint i = uint(row); i > 0u; i >>= 1) a.x++; return a; }
  if (column == 12) { for (int i = 9; i >= 0; i -= 3) { float u = a.x; a.x = a.y; a.y = u + float(i); } return a; }
  if (column == 13) {
    for (int i = 0; i < row % 7; i++) {
      for (int j = 0; j < 5; j++) {
        if (j == i) break;
        if (j == 1) continue;
        a.x += float(j);
      }
      if (a.x > 9.0) return -a;
    }
    return a;
  }
  return vec3(0);
}
