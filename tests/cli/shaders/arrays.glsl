// Arrays, with constant and computed indices.
const int count = 2 + 3;
const float weights[count] = float[count](1.0, 4.0, 6.0, 4.0, 1.0);
struct Ball { vec2 at; float size; };

float sum(float values[count]) {
  float total = 0.0;
  for (int i = 0; i < values.length(); i++) total += values[i];
  return total;
}

float[2] pair(float v) { return float[](v, -v); }

// Mesa 22 gets an insertion sort wrong.
void sort(inout float values[count]) {
  for (int i = 1; i < count; i++) {
    for (int j = 1; j < count; j++) {
      if (values[j - 1] <= values[j]) continue;
      float held = values[j];
      values[j] = values[j - 1];
      values[j - 1] = held;
    }
  }
}

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  float list[] = float[](t, -t, 0.3, t * t, 1.0 - t);
  vec3[2] ends = vec3[2](a, b);
  if (column == 0) return vec3(weights[2], weights[row % count], weights.length());
  if (column == 1) return vec3(sum(weights), sum(list), list[uint(row) % 5u]);
  if (column == 2) return ends[row & 1].zxy;
  if (column == 3) { list[row % count] = 7.0; return vec3(list[0], list[3], sum(list)); }
  if (column == 4) { sort(list); return vec3(list[0], list[2], list[4]); }
  if (column == 5) { float copy[count] = list; copy[1] = 2.0; return vec3(copy[1], list[1], copy == list); }
  if (column == 6) return vec3(pair(t)[0], pair(t)[row % 2], 0);
  if (column == 7) { ends[row % 2][row % 3] += 5.0; return ends[0] - ends[1]; }
  if (column == 8) { int i = row % 3; list[i++] += 2.0; return vec3(list[0], list[1], i); }
  if (column == 9) {
    Ball balls[3];
    for (int i = 0; i < 3; i++) balls[i] = Ball(a.xy * float(i), b[i]);
    balls[row % 3].at.y = 8.0;
    return vec3(balls[row / 3 % 3].at, balls[row % 3].size);
  }
  return vec3(0);
}
