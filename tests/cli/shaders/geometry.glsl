// Functions of whole vectors.
vec3 check(int column, int row, float t) {
  vec3 a = vec3(t, 1.5 - 2.0 * t, t * t + 0.25), b = vec3(0.75, -t, 2.0 + t);
  vec3 normal = normalize(b);
  if (column == 0) return vec3(length(t), length(a.xy), length(vec4(a, 2)));
  if (column == 1) return vec3(distance(a, b), distance(t, 1.0), dot(a, b));
  if (column == 2) return cross(a, b);
  if (column == 3) return normal;
  if (column == 4) return vec3(normalize(a.xy), normalize(t));
  if (column == 5) return reflect(a, normal);
  if (column == 6) return refract(normalize(a), normal, 0.7);
  if (column == 7) return refract(normalize(a), normal, 1.3);
  if (column == 8) return faceforward(normal, a, b.yxy);
  return vec3(0);
}
