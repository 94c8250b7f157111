// A tone curve that keeps hues, with the stray doubles that such code often has.
__device__ float3 grade(float3 p, float gamma) {
  const float luma = 0.2126 * p.x + 0.7152 * p.y + 0.0722 * p.z;
  const float scale = pow(luma + 0.001, 1.0 / gamma - 1.0);
  return make_float3(p.x * scale, p.y * scale, p.z * scale);
}
