// The special functions that ocml has and OpenCL lacks, under ocml's names.
//
// They work from series and Newton steps, and need no tables. Each stays in the precision of its
// argument, because many of Intel's GPUs have no doubles.
#pragma once

namespace __hipspv {
namespace spirv {

template <class Real> constexpr bool is_single = sizeof(Real) == 4;
template <class Real> constexpr Real pi = 3.14159265358979323846;
template <class Real> constexpr Real root_pi = 1.77245385090551602730;
/// From here on, the asymptotic series below reach full precision.
template <class Real> constexpr Real large = is_single<Real> ? 9 : 25;

template <class Real> __device__ Real erfcx(Real x) {
  if (x < -27) return infinity;
  if (x < large<Real>) {
    Real square = x * x, value = ::exp(square) * ::erfc(x);
    return value * (1 + ::fma(x, x, -square));
  }
  Real sum = 1;
  for (int k = 15; k > 0; k -= 2) sum = 1 - k / (2 * x * x) * sum;
  return sum / root_pi<Real> / x;
}

/// `erfinv` up to one half in size.
template <class Real> __device__ Real erfinv_near_zero(Real y) {
  constexpr Real slope = root_pi<Real> / 2;
  Real x = y * slope;
  for (int step = 0; step < 4; ++step) x -= (::erf(x) - y) * slope * ::exp(x * x);
  return ::copysign(x, y);
}

template <class Real> __device__ Real erfcinv(Real y) {
  if (y >= 0.5f && y <= 1.5f) return erfinv_near_zero(1 - y);
  Real tail = y < 1 ? y : 2 - y, logarithm = ::log(tail), x = ::sqrt(-logarithm);
  // log(erfc(x)) is concave, so Newton's steps on it close in from above.
  for (int step = 0; step < 6 && tail != 0; ++step) {
    Real scaled = erfcx(x);
    x += (::log(scaled) - ::fma(x, x, logarithm)) * (root_pi<Real> / 2) * scaled;
  }
  return y < 1 ? x : -x;
}

template <class Real> __device__ Real erfinv(Real y) {
  return ::fabs(y) <= 0.5f ? erfinv_near_zero(y) : ::copysign(erfcinv(1 - ::fabs(y)), y);
}

template <class Real> __device__ Real ncdf(Real x) {
  // The tail magnifies the rounding error of x / sqrt(2), so that is corrected for.
  constexpr Real high = -0x1.6a09e667f3bcdp-1;
  constexpr Real low = -0x1.6a09e667f3bcdp-1 - high + 0x1.bdd3413b26456p-55;
  Real z = x * high, value = ::erfc(z) / 2;
  return z > 1 && value > 0 ? value - value * 2 * z * (::fma(x, high, -z) + x * low) : value;
}

template <class Real> __device__ Real ncdfinv(Real p) {
  constexpr Real root_two = 1.41421356237309504880;
  return 0 - root_two * erfcinv(2 * p);
}

/// The ratio of term `k` to term `k - 1` in Hankel's expansions for large `x`.
template <class Real> __HIPSPV_DEVICE Real hankel_ratio(int order, int k, Real x) {
  return (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8 * k * x);
}

/// The modified Bessel function of order 0 or 1, for `x` not below zero.
template <class Real> __device__ Real bessel_i(int order, Real x) {
  Real sum = 1;
  if (x < large<Real>) {
    constexpr int terms = is_single<Real> ? 18 : 42;
    for (int k = terms; k > 0; --k) sum = 1 + x / (2 * k) * x / (2 * (k + order)) * sum;
    return order ? x / 2 * sum : sum;
  }
  for (int k = 24; k > 0; --k) sum = 1 - hankel_ratio(order, k, x) * sum;
  Real root = ::exp(x / 2);
  return ::isinf(root) ? root : root * sum / ::sqrt(2 * pi<Real> * x) * root;
}

template <class Real> struct bessel {
  Real j, y;
};

template <class Real> __device__ bessel<Real> bessel_large(int order, Real x) {
  if (::isinf(x)) return {0, 0};
  Real p = 1, q = 0;
  for (int k = 24; k > 0; --k) {
    Real ratio = hankel_ratio(order, k, x), next_q = ratio * p;
    p = 1 - ratio * q;
    q = next_q;
  }
  Real plus = ::sin(x) + ::cos(x), minus = ::sin(x) - ::cos(x), scale = root_pi<Real> * ::sqrt(x);
  Real cosine = order ? minus : plus, sine = order ? -plus : minus;
  return {(p * cosine - q * sine) / scale, (p * sine + q * cosine) / scale};
}

/// Both kinds of Bessel function of order 0 or 1, for `x` not below zero.
template <class Real> __device__ bessel<Real> bessel_jy(int order, Real x) {
  if (!(x < large<Real>)) return bessel_large(order, x);
  constexpr Real gamma_minus_log2 = -0.11593151565841244881, two_over_pi = 2 / pi<double>;
  // Below this, the first term of each series is enough.
  constexpr Real tiny = is_single<Real> ? 1e-4 : 1e-9;
  Real logarithm = ::log(x) + gamma_minus_log2;
  if (x < tiny && order) return {x / 2, -two_over_pi / x};
  if (x < tiny) return {1, two_over_pi * logarithm};

  // Miller's downward recurrence gives every J(k) up to one factor; Neumann's series sums them to Y.
  // It starts high enough for full precision, and low enough not to overflow.
  constexpr Real seed = is_single<Real> ? 1e-10 : 1e-100;
  int start = is_single<Real> ? 3 + int(4 * ::sqrt(x)) : 10 + int(1.2f * x);
  Real even = seed, odd = 0, total = 0, series0 = 0, series1 = 0;
  for (int k = start; k > 0; --k) {
    Real weight = Real(k % 2 ? 1 : -1) / k, below = 4 * k / x * even - odd;
    total += 2 * even;
    series0 += weight * even;
    series1 += weight * (below - odd);
    odd = below;
    even = (4 * k - 2) / x * odd - even;
  }
  total += even;
  Real y = order ? logarithm * odd - even / x - series1 : logarithm * even + 2 * series0;
  return {(order ? odd : even) / total, two_over_pi * y / total};
}

template <class Real> __HIPSPV_DEVICE Real odd_in(Real x, Real value) {
  return sign_of(x) ? -value : value;
}
template <class Real> __HIPSPV_DEVICE Real i0(Real x) { return bessel_i(0, ::fabs(x)); }
template <class Real> __HIPSPV_DEVICE Real i1(Real x) { return odd_in(x, bessel_i(1, ::fabs(x))); }
template <class Real> __HIPSPV_DEVICE Real j0(Real x) { return bessel_jy(0, ::fabs(x)).j; }
template <class Real> __HIPSPV_DEVICE Real j1(Real x) { return odd_in(x, bessel_jy(1, ::fabs(x)).j); }
template <class Real> __HIPSPV_DEVICE Real y0(Real x) {
  return x < 0 ? not_a_number : bessel_jy(0, ::fabs(x)).y;
}
template <class Real> __HIPSPV_DEVICE Real y1(Real x) {
  return x < 0 ? not_a_number : bessel_jy(1, ::fabs(x)).y;
}

} // namespace spirv
} // namespace __hipspv
