"""The small C functions that the rows of `operators` call. A file gets those that it needs, for each type."""

_INTEGER = {
    "ones": """int $own($U a) {
  int count = 0;
  for (; a; a &= a - 1) ++count;
  return count;
}""",
    "length": """int $own($U a) {
  int count = 0;
  for (; a; a >>= 1) ++count;
  return count;
}""",
    "power": """$U $own($U base, $U exponent) {
  $U result = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1) result *= base;
  return result;
}""",
    "high": """uint64_t $own(uint64_t a, uint64_t b) {
  /* The upper half of a product, from those of 32-bit digits. */
  const uint64_t digit = 0xffffffffu, middle = (a >> 32) * (b & digit) + ((a & digit) * (b & digit) >> 32);
  const uint64_t carry = ((a & digit) * (b >> 32) + (middle & digit)) >> 32;
  return ((a >> 32) * (b >> 32) + (middle >> 32) + carry) << (64 - $W) | a * b >> ($W - 1) >> 1;
}""",
    "advance": """$T $own($T a, $T step, $T b) {
  /* The next value of a counter, which stops at its bound and so cannot overflow. */
  return $ugt($subi(b, a), step) ? $addi(a, step) : b;
}""",
    "sticky": """double $own($T a) {
  /* Rounds to odd, so that a second rounding gives what a single one would. */
  return (double)(a / 2048 / 4398046511104 == 0 || a % 2048 == 0 ? a : (a & ~($T)2047) | 2048);
}""",
}

_FLOAT = {
    "bits": "$U $own($T a) { $U bits; memcpy(&bits, &a, sizeof a); return bits; }",
    "from_bits": "$T $own($U bits) { $T a; memcpy(&a, &bits, sizeof a); return a; }",
    "maximum": """$T $own($T a, $T b) {
  /* The two choices differ only for zeros of either sign, and for NaNs. */
  const $U larger = $bits(a > b ? a : b) & $bits(b > a ? b : a);
  return $from_bits(larger | (0 - ($U)((a != a) | (b != b))) >> 1);
}""",
    "minimum": "$T $own($T a, $T b) { return $from_bits($bits(a < b ? a : b) | $bits(b < a ? b : a)); }",
    "maxnum": "$T $own($T a, $T b) { return a != a ? b : b != b ? a : $maximum(a, b); }",
    "minnum": "$T $own($T a, $T b) { return a != a ? b : b != b ? a : $minimum(a, b); }",
    "powi": """double $own(double a, int64_t n) {
  if (n == 2) return a * a;
  return n % 2 ? copysign(pow(fabs(a), (double)n), a) : pow(fabs(a), (double)n);
}""",
    "odd": """float $own(double a) {
  /* Rounds to odd, so that a second rounding gives what a single one would. */
  const float near = (float)a;
  return near == a || a != a ? near : $from_bits_f32(($bits_f32(near) - (fabs(near) > fabs(a))) | 1);
}""",
}

_NARROW_FLOAT = {
    "value": """float $own($T a) {
  const uint32_t size = a & ($sign_bit - 1);
  const float normal = $from_bits_f32((size << $dropped) + $rebias);
  const float finite = size >> $mantissa ? normal : (float)size * $least;
  const float result = $is_nan ? NAN : size > $largest ? INFINITY : finite;
  return a & $sign_bit ? -result : result;
}""",
    "round": """$T $own(float a) {
  /* To the nearest, and a tie to the even one. Adding `grid` does that to a subnormal. */
  const float grid = $least * 8388608;
  const uint32_t size = $bits_f32(a) & 0x7fffffff, sign = $bits_f32(a) >> 31 ? $sign_bit : 0;
  const uint32_t normal = (size - $rebias + (1u << ($dropped - 1)) - 1 + (size >> $dropped & 1)) >> $dropped;
  const uint32_t result = fabsf(a) < $least_normal ? $bits_f32(fabsf(a) + grid) - $bits_f32(grid) : normal;
  return ($T)(a != a ? sign | $nan : result > $largest ? sign | $infinity : result || $signed_zero ? sign | result : 0);
}""",
    "upper": "float $own($T a) { return $from_bits_f32((uint32_t)a << 16); }",
}

_COMPLEX = {
    "make": "$T $own($P re, $P im) { $T z = {re, im}; return z; }",
    "widen": "cf64 $own($T a) { return $make_cf64(a.re, a.im); }",
    "narrow": "$T $own(cf64 a) { return $make(($P)a.re, ($P)a.im); }",
    "cmul": "$T $own($T a, $T b) { return $make(a.re * b.re - a.im * b.im, a.im * b.re + a.re * b.im); }",
    "cdiv": """$T $own($T a, $T b) {
  /* Smith's method, which squares nothing. */
  const int is_flat = fabs(b.re) >= fabs(b.im);
  const double ratio = is_flat ? b.im / b.re : b.re / b.im;
  const double scale = is_flat ? b.re + b.im * ratio : b.im + b.re * ratio;
  if (b.re == 0 && b.im == 0) return $make(a.re / fabs(b.re), a.im / fabs(b.re));
  if (is_flat) return $make((a.re + a.im * ratio) / scale, (a.im - a.re * ratio) / scale);
  return $make((a.re * ratio + a.im) / scale, (a.im * ratio - a.re) / scale);
}""",
    "cexp": """$T $own($T a) {
  const double size = exp(a.re);
  return size == 0 ? $make(0, 0) : $make(size * cos(a.im), a.im == 0 ? a.im : size * sin(a.im));
}""",
    "cexpm1": """$T $own($T a) {
  const double half = sin(a.im / 2);
  return $make(expm1(a.re) * cos(a.im) - 2 * half * half, $cexp(a).im);
}""",
    "clog": "$T $own($T a) { return $make(log(hypot(a.re, a.im)), atan2(a.im, a.re)); }",
    "clog1p": """$T $own($T a) {
  const $T far = $clog($make(1 + a.re, a.im));
  return hypot(a.re, a.im) < 0.5 ? $make(log1p(a.re * (2 + a.re) + a.im * a.im) / 2, far.im) : far;
}""",
    "cpow": """$T $own($T a, $T b) {
  if (b.re == 0 && b.im == 0) return $make(1, 0);
  return a.re == 0 && a.im == 0 && b.re > 0 ? $make(0, 0) : $cexp($cmul(b, $clog(a)));
}""",
    "csqrt": """$T $own($T a) {
  const double root = sqrt(fabs(a.re) / 2 + hypot(a.re, a.im) / 2), other = root == 0 ? 0 : fabs(a.im) / root / 2;
  if (fabs(a.im) == INFINITY) return $make(INFINITY, a.im);
  return a.re < 0 ? $make(other, copysign(root, a.im)) : $make(root, copysign(other, a.im));
}""",
    "crsqrt": """$T $own($T a) {
  const double size = hypot(a.re, a.im);
  return size == 0 ? $make(INFINITY, NAN) : size == INFINITY ? $make(0, 0) : $cdiv($make(1, 0), $csqrt(a));
}""",
    "csign": """$T $own($T a) {
  const double size = hypot(a.re, a.im);
  return size == 0 ? a : $make(a.re / size, a.im / size);
}""",
    "csin": "$T $own($T a) { return $make(sin(a.re) * cosh(a.im), cos(a.re) * sinh(a.im)); }",
    "ccos": "$T $own($T a) { return $make(cos(a.re) * cosh(a.im), -sin(a.re) * sinh(a.im)); }",
    "ctanh": """$T $own($T a) {
  const double s = sinh(a.re), c = cos(a.im), scale = s * s + c * c;
  return $make(fabs(a.re) > 40 ? copysign(1, a.re) : s * cosh(a.re) / scale, sin(a.im) * c / scale);
}""",
    "ctan": """$T $own($T a) {
  const $T turned = $ctanh($make(-a.im, a.re));
  return $make(turned.im, -turned.re);
}""",
    "catan2": """$T $own($T y, $T x) {
  const $T xx = $cmul(x, x), yy = $cmul(y, y), size = $csqrt($make(xx.re + yy.re, xx.im + yy.im));
  const $T turned = $clog($cdiv($make(x.re - y.im, x.im + y.re), size));
  return $make(turned.im, -turned.re);
}""",
}

HELPERS = _INTEGER | _FLOAT | _NARROW_FLOAT | _COMPLEX

MACROS = """\
#if defined(__GNUC__)
#define ALIASING __attribute__((__may_alias__)) /* The same bytes hold several types in turn. */
#define ALIGNED(bytes) __attribute__((__aligned__(bytes)))
#define KERNEL static __attribute__((__noinline__))
#define RESTRICT __restrict__
#else
#define ALIASING
#define ALIGNED(bytes)
#define KERNEL static
#ifdef __cplusplus
#define RESTRICT
#else
#define RESTRICT restrict
#endif
#endif

#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__OPTIMIZE_SIZE__)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(GCC unroll count)
#else
#define UNROLL(count)
#endif
"""
"""Hints to the compiler. Each stands for nothing where it is not understood."""
