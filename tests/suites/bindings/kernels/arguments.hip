// Every form of argument. Each kernel copies what it was given to `out`, field by field.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <stdint.h>

#include "shared.h"

template <class... T> __device__ void store(double *out, T... values) {
  ((*out++ = double(values)), ...);
}

typedef uint32_t u32;
using Index = u32;
enum Level { LOW = -1, HIGH = 7 };

__global__ void scalars(double *out, bool a, int8_t b, uint16_t c, Index d, int64_t e, size_t f,
                        float g, double h, Op op, Level level) {
  store(out, a, b, c, d, e, f, g, h, int(op), level);
}

typedef struct {
  char tag;
  Point grid[2][2];
  struct {
    double type;
  } unnamed;
} Nested;
__global__ void nested(double *out, Nested n) {
  store(out, n.tag, n.grid[0][1].x, n.grid[1][0].y, n.unnamed.type);
}

union Number {
  float f32;
  uint32_t u32;
};
struct Variant {
  struct {
    short kind;
  };
  union {
    int whole;
    double real;
  };
  union {
    char letter;
  };
};
__global__ void unions(double *out, Number number, Variant variant) {
  store(out, number.u32, variant.kind, variant.real, variant.letter);
}

struct Flags {
  int negative : 3;
  bool on : 1;
  int : 0;
  Op op : 8;
  uint64_t wide : 41;
  float after;
};
union Overlay {
  unsigned low : 4;
  unsigned all;
};
__global__ void bit_fields(double *out, Flags flags, Overlay overlay) {
  store(out, flags.negative, flags.on, int(flags.op), flags.wide, flags.after, overlay.all);
}

struct alignas(64) Line {
  char first;
  alignas(16) int second;
};
struct __attribute__((packed)) Packed {
  char first;
  double second;
};
struct Empty {};
__global__ void alignments(double *out, char before, Line line, Packed packed, Empty, short after) {
  store(out, before, line.first, line.second, packed.first, packed.second, after);
}

struct Named {
  int id;
};
struct Weighted {
  double weight;
};
template <class T, int N> struct Row : Named, Weighted {
  T cells[N];
};
using Row3 = Row<float, 3>;
__global__ void templates(double *out, Row3 row, Row<Point, 1> points) {
  store(out, row.id, row.weight, row.cells[2], points.cells[0].y);
}

struct Ray {
  int depth;
  float4 origin;
  __half2 spread;
};
__global__ void vectors(double *out, uchar3 a, float3 b, double2 c, Ray ray, dim3 size, __half h,
                        __hip_bfloat16 bf, const int2 *pairs) {
  store(out, a.z, b.z, c.y, ray.depth, ray.origin.w, __high2float(ray.spread), size.y,
        __half2float(h), __bfloat162float(bf), pairs[1].y);
}

struct Undefined;
struct Node {
  const float *values;
  Node *next;
};
__global__ void pointers(double *out, const void *bytes, const float *optional,
                         const float *const *rows, Node node, const Point &reference,
                         const int array[2], Undefined *undefined) {
  store(out, *(const float *)bytes, optional ? *optional : -1, rows[1][1], node.values[1],
        node.next == nullptr, reference.y, array[1], undefined == nullptr);
}

struct Switch {
  bool on;
  short level;
};
struct Panel {
  Switch switches[2];
};
__global__ void flip(Panel *panel) { panel->switches[1].on = !panel->switches[1].on; }
