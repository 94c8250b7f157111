// if, ?:, early returns, and operators that skip their second operand.
float grade(float v) {
  if (v < -0.5) return 1.0;
  else if (v < 0.0) v *= 2.0;
  else {
    if (v > 0.5) return 3.0;
    v += 10.0;
  }
  return v;
}

bool note(inout float seen, bool answer) {
  seen += 1.0;
  return answer;
}

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  bool odd = row % 2 == 1;
  if (column == 0) return vec3(grade(t), grade(-t), grade(t * t));
  if (column == 1) return t < 0.0 ? a : odd ? b : a * b;
  if (column == 2) { if (odd) if (t > 0.0) a = b; else a = -b; return a; }
  if (column == 3) return vec3(odd && t > 0.0, odd || t > 0.0, odd ^^ t > 0.0);
  if (column == 4) return vec3(!odd, odd == t < 0.0, odd != true);
  if (column == 5) { bool both = odd && note(a.x, t > 0.0); return vec3(a.xy, both); }
  if (column == 6) { bool either = odd || note(a.x, t > 0.0); return vec3(a.xy, either); }
  if (column == 7) { float picked = odd ? a.x++ : a.y--; return vec3(a.xy, picked); }
  if (column == 8) return vec3(row <= 7, row >= 7, row != 7);
  if (column == 9) return vec3(odd ? 1 : 2.5);
  return vec3(0);
}
