// examples/raytracer.pf and examples/mandelbrot.pf by hand, with the same fmas, as both CUDA and plain C++.
#ifdef __CUDACC__
#define INLINE __device__ __forceinline__
#else
#define INLINE inline
#endif

struct Vector {
  float x, y, z;
};

INLINE Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
INLINE Vector operator*(float s, Vector a) { return {s * a.x, s * a.y, s * a.z}; }
INLINE Vector fma(float s, Vector a, Vector b) {
  return {fmaf(s, a.x, b.x), fmaf(s, a.y, b.y), fmaf(s, a.z, b.z)};
}
INLINE float dot(Vector a, Vector b) { return fmaf(a.z, b.z, fmaf(a.y, b.y, a.x * b.x)); }
INLINE Vector normalize(Vector a) { return 1 / sqrtf(dot(a, a)) * a; }
INLINE float square(float v) { return v * v; }

INLINE unsigned code_of(float unit) {
#ifdef __CUDACC__
  return __float_as_uint(fmaf(__saturatef(unit), 255, 0x1p23F)) & 255;
#else
  return static_cast<unsigned>(fmaf(unit > 0 ? unit < 1 ? unit : 1 : 0, 255, 0.5F));
#endif
}

INLINE unsigned bgra(Vector color) {
  return 0xFF000000 | code_of(color.x) << 16 | code_of(color.y) << 8 | code_of(color.z);
}

// The offset of a pixel's centre from the picture's.
INLINE float from_middle(int at, int size) {
  return fmaf(-0.5F, static_cast<float>(size), static_cast<float>(at) + 0.5F);
}

// The members of each scene are the example's params, in their order.
struct Mandelbrot {
  float centre_x, centre_y, span, rounds;
};

INLINE Vector color_of(const Mandelbrot& scene, int x, int y, int width, int height) {
  const float scale = scene.span / static_cast<float>(height);
  const float cx = scene.centre_x + from_middle(x, width) * scale;
  const float cy = scene.centre_y - from_middle(y, height) * scale;
  const int rounds = static_cast<int>(scene.rounds);
  float zx = cx;
  float zy = cy;
  int n = 0;
  for (; n < rounds && fmaf(zy, zy, zx * zx) < 256; ++n) {
    const float next = fmaf(zx, zx, fmaf(-zy, zy, cx));
    zy = fmaf(2 * zx, zy, cy);
    zx = next;
  }
  if (n == rounds) return {0, 0, 0};

  const float age = fmaxf(static_cast<float>(n) + 4 - log2f(log2f(fmaf(zy, zy, zx * zx))), 0);
  const auto wave = [root = sqrtf(age)](float phase) {
    return fmaf(-0.5F, cosf(fmaf(0.55F, root, phase)), 0.5F);
  };
  return fminf(0.12F * age, 1) * Vector{wave(-0.9F), wave(-0.4F), wave(0.3F)};
}

struct Sphere {
  Vector centre;
  float radius;
  Vector paint;
  float mirror;
};

struct Raytracer {
  static constexpr int count = 6;

  float time;
  Sphere spheres[count];
};

INLINE float reach(const Sphere& sphere, Vector from, Vector ray) {
  const Vector to_centre = sphere.centre - from;
  const float closest = dot(to_centre, ray);
  const float inside = fmaf(closest, closest, fmaf(sphere.radius, sphere.radius, -dot(to_centre, to_centre)));
  if (inside < 0) return -1;
  return closest - sqrtf(inside);
}

INLINE bool in_shadow(const Raytracer& scene, Vector at, Vector sun) {
  for (const Sphere& sphere : scene.spheres) {
    if (reach(sphere, at, sun) > 0) return true;
  }
  return false;
}

INLINE Vector sky(Vector ray) {
  const float haze = square(square(square(1 - fabsf(ray.y))));
  return fma(haze, {0.85F, 0.85F, 0.9F}, (1 - haze) * Vector{0.08F, 0.22F, 0.65F});
}

INLINE Vector color_of(const Raytracer& scene, int x, int y, int width, int height) {
  constexpr int nothing = -2;
  constexpr int ground = -1;
  constexpr Vector sun{-0.6F, 0.64F, 0.48F};

  const float c = cosf(0.25F * scene.time);
  const float s = sinf(0.25F * scene.time);
  const auto side = static_cast<float>(height);
  Vector ray = normalize({from_middle(x, width) / side, -0.2F - from_middle(y, height) / side, -1.4F});
  ray = {fmaf(c, ray.x, s * ray.z), ray.y, fmaf(c, ray.z, -s * ray.x)};
  Vector from{6.5F * s, 1.7F, 6.5F * c};

  Vector color{0, 0, 0};
  float share = 1;
  for (int bounce = 0; bounce < 5 && share > 0.01F; ++bounce) {
    int hit = nothing;
    float nearest = 1e4F;
    if (ray.y < -0.001F) {
      hit = ground;
      nearest = -from.y / ray.y;
    }
    for (int i = 0; i < Raytracer::count; ++i) {
      const float along = reach(scene.spheres[i], from, ray);
      if (along > 0 && along < nearest) {
        hit = i;
        nearest = along;
      }
    }
    if (hit == nothing) {
      color = fma(share, sky(ray), color);
      break;
    }

    const Vector at = fma(nearest, ray, from);
    const float tiles = 0.5F * (floorf(at.x) + floorf(at.z));
    Vector normal{0, 1, 0};
    Vector paint = (tiles - floorf(tiles) > 0 ? 0.62F : 0.06F) * Vector{1, 1, 1};
    float mirror = 0.15F;
    if (hit != ground) {
      const Sphere& sphere = scene.spheres[hit];
      normal = normalize(at - sphere.centre);
      paint = sphere.paint;
      mirror = sphere.mirror;
    }

    const float clear = 1 / (1 + square(square(0.04F * nearest)));
    color = fma(share * (1 - clear), sky(ray), color);
    share *= clear;

    const float slant = 1 + dot(ray, normal);
    const float grazing = 0.6F * (square(square(slant)) * slant);
    mirror = grazing + mirror * (1 - grazing);
    from = fma(0.001F, normal, at);
    ray = fma(-2 * dot(ray, normal), normal, ray);

    Vector light{0.14F, 0.17F, 0.25F};
    const float facing = dot(normal, sun);
    if (facing > 0 && !in_shadow(scene, from, sun)) {
      light = fma(facing, {1.3F, 1.15F, 0.95F}, light);
      float glint = fmaxf(dot(ray, sun), 0);
      for (int i = 0; i < 6; ++i) glint = square(glint);
      color = fma(share, {glint, glint, glint}, color);
    }
    const Vector matte = share * (1 - mirror) * paint;
    color = {fmaf(matte.x, light.x, color.x), fmaf(matte.y, light.y, color.y),
             fmaf(matte.z, light.z, color.z)};
    share *= mirror;
  }
  return {sqrtf(color.x), sqrtf(color.y), sqrtf(color.z)};
}

#ifdef __CUDACC__
template <class Scene>
INLINE void draw(const Scene& scene, unsigned* out, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = bgra(color_of(scene, x, y, width, height));
}

extern "C" __global__ void mandelbrot(const void*, unsigned* out, int width, int height, Mandelbrot scene) {
  draw(scene, out, width, height);
}

extern "C" __global__ void raytracer(const void*, unsigned* out, int width, int height,
                                     const __grid_constant__ Raytracer scene) {
  draw(scene, out, width, height);
}
#endif
