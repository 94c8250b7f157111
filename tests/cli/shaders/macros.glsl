// The preprocessor.
#define SCALE 2.5
#define SUM 1.0 + 2.0
#define SQUARE(v) ((v) * (v))
#define APPLY(f, v) f(v)
#define TWICE(statement) statement; \
                         statement
#define NOTHING
#define LEVEL 2

#if LEVEL > 1 && defined(SCALE)
#define CHOSEN 1.0
#elif LEVEL > 0
#define CHOSEN 2.0
#else
#define CHOSEN 3.0
#endif

#ifdef MISSING
This is not GLSL.
#endif

#undef LEVEL
#ifndef LEVEL
#define LEVEL /* a comment */ 7 // and another
#endif

vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  if (column == 0) return a * SCALE NOTHING;
  if (column == 1) return a * SUM;
  if (column == 2) return SQUARE(a + 1.0);
  if (column == 3) return SQUARE(SQUARE(vec3(t, 1, 2)));
  if (column == 4) return APPLY(SQUARE, b) + APPLY(abs, a);
  if (column == 5) { TWICE(a += b); return a; }
  if (column == 6) return vec3(CHOSEN, LEVEL, 0);
  return vec3(0);
}
