// What both `forms.hip` and `twin.hip` include.
#pragma once

#include <hip/hip_runtime.h>

#define TILE 16
#define TILE_AREA (TILE * TILE)
#define ALL_ONES (~0u)
#define HALF 0.5f
#define GREETING "größe \"1\""
#define BEGIN {

/// The threads in a block.
constexpr int BLOCK = 64;
#define TWO_BLOCKS (2 * BLOCK)
constexpr size_t LIMIT = size_t(1) << 40;
constexpr double ENDLESS = __builtin_inf();
constexpr bool CHECKED = true;
enum { ROWS = 3, COLUMNS = -4 };

/// What to do with two numbers.
enum class Op : unsigned char {
  /// Their sum.
  Add,
  Multiply = 200,
};
constexpr Op USUAL = Op::Multiply;

struct Point {
  int x; ///< Across.
  int y;
};

static __global__ void from_header(Point point, int *out) { *out = point.x - point.y; }

template <class T> __global__ void size_of(int *out) { *out = sizeof(T); }
template __global__ void size_of<short>(int *);
