#include <hip/hip_runtime.h>

/// How a surface scatters light.
enum class Finish { Matte, Metal, Glass };

struct Sphere {
  float3 centre;
  float radius;
  /// The share of red, green and blue that it passes on.
  float3 colour;
  Finish finish;
};

/// The light from all that is not a sphere.
struct Sky {
  float3 horizon;
  float3 zenith;
};

/// A camera that looks down the negative z axis.
struct Camera {
  float3 eye;
  unsigned width;
  unsigned height;
  /// The number of paths that are followed from each pixel.
  unsigned samples;
};

namespace {

constexpr int MAX_BOUNCES = 32;

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 unit(float3 v) { return v * rsqrtf(dot(v, v)); }
__device__ float3 reflect(float3 v, float3 normal) { return v - normal * (2 * dot(v, normal)); }

/// The PCG generator.
struct Random {
  unsigned state;

  /// A number from 0 to 1.
  __device__ float next() {
    state = state * 747796405u + 2891336453u;
    const unsigned word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word ^ (word >> 22)) * 0x1p-32f;
  }

  __device__ float3 direction() {
    const float z = 2 * next() - 1, angle = 6.2831853f * next();
    const float radius = sqrtf(fmaxf(0, 1 - z * z));
    return make_float3(radius * __cosf(angle), radius * __sinf(angle), z);
  }
};

struct Ray {
  float3 origin;
  float3 direction;

  /// How far away the ray meets `sphere`, or a negative number if it does not.
  __device__ float distance_to(const Sphere &sphere) const {
    constexpr float SELF = 1e-3f;
    const float3 offset = sphere.centre - origin;
    const float middle = dot(offset, direction);
    const float squared = middle * middle - dot(offset, offset) + sphere.radius * sphere.radius;
    if (squared < 0) {
      return -1;
    }
    const float half_chord = sqrtf(squared);
    const float distance = middle - half_chord > SELF ? middle - half_chord : middle + half_chord;
    return distance > SELF ? distance : -1;
  }
};

__device__ float3 through_glass(float3 direction, float3 outward, Random &random) {
  const bool entering = dot(direction, outward) < 0;
  const float3 normal = entering ? outward : -outward;
  const float ratio = entering ? 1 / 1.5f : 1.5f;
  const float cosine = -dot(direction, normal);
  const float refracted = 1 - ratio * ratio * (1 - cosine * cosine);
  // Schlick's approximation of the share that is reflected.
  const float edge = 1 - cosine;
  if (refracted < 0 || random.next() < 0.04f + 0.96f * edge * edge * edge * edge * edge) {
    return reflect(direction, normal);
  }
  return direction * ratio + normal * (ratio * cosine - sqrtf(refracted));
}

__device__ float3 scatter(Ray ray, const Sphere &sphere, Random &random) {
  const float3 normal = unit(ray.origin - sphere.centre);
  switch (sphere.finish) {
  case Finish::Metal:
    return reflect(ray.direction, normal);
  case Finish::Glass:
    return through_glass(ray.direction, normal, random);
  default:
    return normal + random.direction() * 0.999f;
  }
}

/// The light that arrives along `ray`.
__device__ float3 follow(Ray ray, Sky sky, const Sphere *spheres, unsigned count, Random &random) {
  float3 share = make_float3(1, 1, 1);
  for (int bounce = 0; bounce < MAX_BOUNCES; ++bounce) {
    const Sphere *hit = nullptr;
    float nearest = 1e30f;
    for (unsigned i = 0; i < count; ++i) {
      const float distance = ray.distance_to(spheres[i]);
      if (distance > 0 && distance < nearest) {
        nearest = distance;
        hit = &spheres[i];
      }
    }
    if (!hit) {
      const float height = sqrtf(fmaxf(0, ray.direction.y));
      return share * (sky.horizon * (1 - height) + sky.zenith * height);
    }
    share *= hit->colour;
    ray.origin += ray.direction * nearest;
    ray.direction = unit(scatter(ray, *hit, random));
  }
  return make_float3(0, 0, 0);
}

} // namespace

/// Renders `count` spheres into `image`, which has an element for each of the camera's pixels.
__global__ void render(Camera camera, Sky sky, const Sphere *spheres, unsigned count, float3 *image) {
  const unsigned pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= camera.width * camera.height) {
    return;
  }
  Random random{pixel * 2654435761u};
  float3 sum = make_float3(0, 0, 0);
  for (unsigned sample = 0; sample < camera.samples; ++sample) {
    const float x = pixel % camera.width + random.next() - 0.5f * camera.width;
    const float y = pixel / camera.width + random.next() - 0.3f * camera.height;
    const Ray ray{camera.eye, unit(make_float3(x, -y, -1.1f * camera.width))};
    sum += follow(ray, sky, spheres, count, random);
  }
  image[pixel] = sum / float(camera.samples);
}
