// A Shadertoy shader: a carved ball, a ring and its drops over a rippled floor, by marching a distance field.
// Drag the mouse to walk around it.

#define STEPS 160
#define FAR 30.0

const vec3 sun = normalize(vec3(-0.7, 0.55, 0.35));

mat2 turn(float angle) {
  float c = cos(angle), s = sin(angle);
  return mat2(c, s, -s, c);
}

// The lesser of two distances, with a fillet of about that radius where they meet.
float blend(float a, float b, float radius) {
  float overlap = max(radius - abs(a - b), 0.0);
  return min(a, b) - overlap * overlap * (0.25 / radius);
}

// A hollow ball, of which a gyroid is left.
float lattice(vec3 at) {
  at.y -= 1.2;
  float shell = abs(length(at) - 0.92) - 0.06;
  if (shell > 0.2) return shell;
  at.xz *= turn(0.3 * iTime);
  float gyroid = abs(dot(sin(7.0 * at), cos(7.0 * at.yzx))) * 0.085 - 0.035;
  return -blend(-shell, -gyroid, 0.04);
}

// A core, a tilted ring, and three drops that run along it.
float gold(vec3 at) {
  at.y -= 1.2;
  float core = length(at) - 0.6;
  at.xy *= turn(0.35);
  float ring = length(vec2(length(at.xz) - 1.55, at.y)) - 0.045;
  at.xz *= turn(0.7 * iTime + 0.5);
  at.z = abs(at.z);
  float drops = min(distance(at, vec3(1.55, 0, 0)), distance(at, vec3(-0.775, 0, 1.342))) - 0.17;
  return min(core, blend(ring, drops, 0.25));
}

float scene(vec3 at) { return min(at.y, min(lattice(at), gold(at))); }

vec3 normal_at(vec3 at) {
  const vec2 e = vec2(0.001, 0);
  return normalize(vec3(scene(at + e.xyy), scene(at + e.yxy), scene(at + e.yyx)) - scene(at));
}

// The closer a ray to the sun passes by something, the deeper the shade.
float sunlight(vec3 at) {
  float light = 1.0, along = 0.02;
  for (int i = 0; i < 48 && along < 6.0 && light > 0.0; i++) {
    float gap = scene(at + along * sun);
    light = min(light, 14.0 * gap / along);
    along += max(gap, 0.02);
  }
  return smoothstep(0.0, 1.0, light);
}

// How much of the sky a point sees.
float openness(vec3 at, vec3 normal) {
  float open = 0.0;
  for (float reach = 0.06; reach < 1.0; reach *= 2.5) open += scene(at + reach * normal) / reach;
  return clamp(open / 4.0, 0.0, 1.0);
}

vec3 sky(vec3 ray) {
  vec3 air = mix(vec3(1.0, 0.62, 0.42), vec3(0.1, 0.25, 0.6), smoothstep(0.0, 0.4, abs(ray.y)));
  return air + vec3(4, 3, 2) * pow(max(dot(ray, sun), 0.0), 24.0);
}

vec3 shade(vec3 at, vec3 ray) {
  vec3 normal = normal_at(at);
  vec3 paint = vec3(0.02, 0.3, 0.34), gloss = vec3(0.06);
  if (at.y < 0.01) {
    paint = vec3(0.5, 0.24, 0.14);
    gloss = vec3(0.01);
    normal.xz += 0.12 * sin(9.0 * length(at.xz) - iTime) * at.xz / (1.0 + 0.5 * dot(at.xz, at.xz));
    normal = normalize(normal);
  } else if (gold(at) < lattice(at)) {
    paint = vec3(0.45, 0.22, 0.03);
    gloss = vec3(0.9, 0.55, 0.15);
  }
  float lit = sunlight(at + 0.01 * normal), open = openness(at, normal);
  vec3 light = vec3(2.6, 2.1, 1.6) * lit * max(dot(normal, sun), 0.0) + vec3(0.35, 0.45, 0.7) * open;
  gloss += 0.4 * pow(1.0 + dot(ray, normal), 5.0);
  return paint * light + gloss * open * mix(0.4, 1.0, lit) * sky(reflect(ray, normal));
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
  vec3 eye = vec3(0, 1.9, 5);
  vec3 ray = normalize(vec3((2.0 * fragCoord - iResolution.xy) / iResolution.y, -3));
  ray.yz *= turn(0.17);
  mat2 walk = turn(6.28 * iMouse.x / iResolution.x);
  eye.xz *= walk;
  ray.xz *= walk;

  float along = 0.0;
  for (int i = 0; i < STEPS && along < FAR; i++) {
    float gap = scene(eye + along * ray);
    if (gap < 0.0003 * along) break;
    along += gap;
  }

  vec3 color = sky(ray);
  if (along < FAR) color = mix(shade(eye + along * ray, ray), color, smoothstep(5.0, FAR, along));
  fragColor = vec4(pow(1.0 - exp(-1.3 * color), vec3(1.0 / 2.2)), 1);
}
