// The special functions that ocml has and OpenCL lacks, under ocml's names.
//
// They work in double precision from series and Newton steps, and need no tables.
#pragma once

namespace __hipspv {
namespace spirv {

constexpr double pi = 3.14159265358979323846, root_pi = 1.77245385090551602730;
/// From here on, the asymptotic series below reach full precision.
constexpr double large = 25;

__device__ inline double erfcx(double x) {
  if (x < -27) return infinity;
  if (x < large) {
    double square = x * x, value = ::exp(square) * ::erfc(x);
    return value * (1 + ::fma(x, x, -square));
  }
  double sum = 1;
  for (int k = 15; k > 0; k -= 2) sum = 1 - k / (2 * x * x) * sum;
  return sum / root_pi / x;
}

/// `erfinv` up to one half in size.
__device__ inline double erfinv_near_zero(double y) {
  double x = y * (root_pi / 2);
  for (int step = 0; step < 4; ++step) x -= (::erf(x) - y) * (root_pi / 2) * ::exp(x * x);
  return ::copysign(x, y);
}

__device__ inline double erfcinv(double y) {
  if (y >= 0.5 && y <= 1.5) return erfinv_near_zero(1 - y);
  double tail = y < 1 ? y : 2 - y, logarithm = ::log(tail), x = ::sqrt(-logarithm);
  // log(erfc(x)) is concave, so Newton's steps on it close in from above.
  for (int step = 0; step < 6 && tail != 0; ++step) {
    double scaled = erfcx(x);
    x += (::log(scaled) - ::fma(x, x, logarithm)) * (root_pi / 2) * scaled;
  }
  return y < 1 ? x : -x;
}

__device__ inline double erfinv(double y) {
  return ::fabs(y) <= 0.5 ? erfinv_near_zero(y) : ::copysign(erfcinv(1 - ::fabs(y)), y);
}

__device__ inline double ncdf(double x) {
  // The tail magnifies the rounding error of x / sqrt(2), so that is corrected for.
  constexpr double high = -0x1.6a09e667f3bcdp-1, low = 0x1.bdd3413b26456p-55;
  double z = x * high, value = ::erfc(z) / 2;
  return z > 1 && value > 0 ? value - value * 2 * z * (::fma(x, high, -z) + x * low) : value;
}

__device__ inline double ncdfinv(double p) { return 0 - 1.41421356237309504880 * erfcinv(2 * p); }

/// The ratio of term `k` to term `k - 1` in Hankel's expansions for large `x`.
__HIPSPV_DEVICE double hankel_ratio(int order, int k, double x) {
  return (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
}

/// The modified Bessel function of order 0 or 1, for `x` not below zero.
__device__ inline double bessel_i(int order, double x) {
  double sum = 1;
  if (x < large) {
    for (int k = 42; k > 0; --k) sum = 1 + x / (2 * k) * x / (2 * (k + order)) * sum;
    return order ? x / 2 * sum : sum;
  }
  for (int k = 24; k > 0; --k) sum = 1 - hankel_ratio(order, k, x) * sum;
  double root = ::exp(x / 2);
  return ::isinf(root) ? root : root * sum / ::sqrt(2 * pi * x) * root;
}

struct bessel {
  double j, y;
};

__device__ inline bessel bessel_large(int order, double x) {
  if (::isinf(x)) return {0, 0};
  double p = 1, q = 0;
  for (int k = 24; k > 0; --k) {
    double ratio = hankel_ratio(order, k, x), next_q = ratio * p;
    p = 1 - ratio * q;
    q = next_q;
  }
  double plus = ::sin(x) + ::cos(x), minus = ::sin(x) - ::cos(x), scale = root_pi * ::sqrt(x);
  double cosine = order ? minus : plus, sine = order ? -plus : minus;
  return {(p * cosine - q * sine) / scale, (p * sine + q * cosine) / scale};
}

/// Both kinds of Bessel function of order 0 or 1, for `x` not below zero.
__device__ inline bessel bessel_jy(int order, double x) {
  if (!(x < large)) return bessel_large(order, x);
  constexpr double gamma_minus_log2 = -0.11593151565841244881;
  double logarithm = ::log(x) + gamma_minus_log2;
  if (x < 1e-9) return order ? bessel{x / 2, -2 / pi / x} : bessel{1, 2 / pi * logarithm};

  // Miller's downward recurrence gives every J(k) up to one factor; Neumann's series sums them to Y.
  double even = 1e-100, odd = 0, total = 0, series0 = 0, series1 = 0;
  for (int k = 10 + int(1.2 * x); k > 0; --k) {
    double weight = (k % 2 ? 1.0 : -1.0) / k, below = 4 * k / x * even - odd;
    total += 2 * even;
    series0 += weight * even;
    series1 += weight * (below - odd);
    odd = below;
    even = (4 * k - 2) / x * odd - even;
  }
  total += even;
  double y = order ? logarithm * odd - even / x - series1 : logarithm * even + 2 * series0;
  return {(order ? odd : even) / total, 2 / pi * y / total};
}

__HIPSPV_DEVICE double odd_in(double x, double value) { return sign_of(x) ? -value : value; }
__HIPSPV_DEVICE double i0(double x) { return bessel_i(0, ::fabs(x)); }
__HIPSPV_DEVICE double i1(double x) { return odd_in(x, bessel_i(1, ::fabs(x))); }
__HIPSPV_DEVICE double j0(double x) { return bessel_jy(0, ::fabs(x)).j; }
__HIPSPV_DEVICE double j1(double x) { return odd_in(x, bessel_jy(1, ::fabs(x)).j); }
__HIPSPV_DEVICE double y0(double x) { return x < 0 ? not_a_number : bessel_jy(0, ::fabs(x)).y; }
__HIPSPV_DEVICE double y1(double x) { return x < 0 ? not_a_number : bessel_jy(1, ::fabs(x)).y; }

} // namespace spirv
} // namespace __hipspv
