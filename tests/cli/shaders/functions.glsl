// Overloads, prototypes, the ways of passing an argument, globals and scopes.
float calls = 0.0;

float which(float v) { return 1.0; }
float which(int v) { return 2.0; }
float which(vec2 v) { return 3.0; }
float which(float u, float v) { return 4.0; }
float later(float);
float halve(const in float v) { return v / 2.0; }
float spoil(float v) { return v *= 3.0; }
float tick(void) { return ++calls; }

void split(float v, out float whole, out float rest) {
  whole = floor(v);
  rest = v - whole;
}

void swap(inout float u, inout float v) {
  float held = u;
  u = v;
  v = held;
}

bool raise(inout vec2 v) {
  if (v.x < 0.0) return false;
  v += 1.0;
  return true;
}

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  if (column == 0) return vec3(which(t), which(row), which(a.xy));
  if (column == 1) return vec3(which(1, row), halve(row), later(t));
  if (column == 2) return vec3(spoil(t), t, halve(halve(t)));
  if (column == 3) { split(t * 3.0, a.z, a.x); return a; }
  if (column == 4) { swap(a.x, b[row % 3]); return a + 2.0 * b; }
  if (column == 5) { bool raised = raise(a.xz); return raised ? a : -a; }
  if (column == 6) return vec3(tick(), tick(), tick());
  if (column == 7) { if (t > 0.0) tick(); return vec3(calls); }
  if (column == 8) { float u = t; { float u = 2.0 * u; a.x = u; } return a + u; }
  if (column == 9) { float halve = t; return vec3(halve); }
  return vec3(0);
}

float later(float v) { return v + 5.0; }
