
define internal spir_func float @widen.bfloat(i16 %x) {
  %low = zext i16 %x to i32
  %high = shl i32 %low, 16
  %result = bitcast i32 %high to float
  ret float %result
}

define internal spir_func float @widen.half(i16 %x) {
  %bits = zext i16 %x to i32
  %size = and i32 %bits, u0x7FFF
  %is.subnormal = icmp ult i32 %size, u0x400
  %is.finite = icmp ult i32 %size, u0x7C00
  %count = uitofp i32 %size to float
  %scaled = fmul float %count, 0x3E70000000000000 ; 2^-24
  %subnormal = bitcast float %scaled to i32
  %raised = shl i32 %size, 13
  %rebias = select i1 %is.finite, i32 u0x38000000, i32 u0x70000000
  %normal = add i32 %raised, %rebias
  %magnitude = select i1 %is.subnormal, i32 %subnormal, i32 %normal
  %sign = xor i32 %bits, %size
  %top = shl i32 %sign, 16
  %word = or i32 %top, %magnitude
  %result = bitcast i32 %word to float
  ret float %result
}

; Shifts right, rounding to nearest and to even.
define internal spir_func i32 @shift.to.nearest(i32 %x, i32 %places) {
  %kept = lshr i32 %x, %places
  %odd = and i32 %kept, 1
  %spare = sub i32 32, %places
  %below.tie = lshr i32 u0x7FFFFFFF, %spare
  %bias = add i32 %below.tie, %odd
  %sum = add i32 %x, %bias
  %result = lshr i32 %sum, %places
  ret i32 %result
}

define internal spir_func i16 @narrow.bfloat(float %x) {
  %bits = bitcast float %x to i32
  %rounded = call spir_func i32 @shift.to.nearest(i32 %bits, i32 16)
  %is.nan = fcmp uno float %x, %x
  %word = select i1 %is.nan, i32 u0x7FC0, i32 %rounded
  %result = trunc i32 %word to i16
  ret i16 %result
}

define internal spir_func i16 @narrow.half(float %x) {
  %bits = bitcast float %x to i32
  %size = and i32 %bits, u0x7FFFFFFF
  %exponent = lshr i32 %size, 23
  %is.normal = icmp ugt i32 %exponent, 112
  %rebiased = sub i32 %size, u0x38000000
  %fraction = and i32 %size, u0x7FFFFF
  %significand = or i32 %fraction, u0x800000
  %unrounded = select i1 %is.normal, i32 %rebiased, i32 %significand
  %is.tiny = icmp ult i32 %exponent, 95
  %distance = sub i32 126, %exponent
  %bounded = select i1 %is.tiny, i32 31, i32 %distance
  %places = select i1 %is.normal, i32 13, i32 %bounded
  %rounded = call spir_func i32 @shift.to.nearest(i32 %unrounded, i32 %places)
  %is.finite = icmp ult i32 %rounded, u0x7C00
  %number = select i1 %is.finite, i32 %rounded, i32 u0x7C00
  %is.nan = icmp ugt i32 %size, u0x7F800000
  %magnitude = select i1 %is.nan, i32 u0x7E00, i32 %number
  %sign = xor i32 %bits, %size
  %top = lshr i32 %sign, 16
  %word = or i32 %top, %magnitude
  %result = trunc i32 %word to i16
  ret i16 %result
}

; The rest round to odd: toward zero, with the last bit set if anything is lost. Rounding that
; again gives the same as rounding once.
define internal spir_func float @odd(float %nearest, i1 %is.inexact, i1 %is.too.large) {
  %bits = bitcast float %nearest to i32
  %step = select i1 %is.too.large, i32 1, i32 0
  %truncated = sub i32 %bits, %step
  %marked = or i32 %truncated, 1
  %word = select i1 %is.inexact, i32 %marked, i32 %bits
  %result = bitcast i32 %word to float
  ret float %result
}

define internal spir_func float @odd.double(double %x) {
  %nearest = fptrunc double %x to float
  %back = fpext float %nearest to double
  %is.inexact = fcmp one double %back, %x
  %ours = bitcast double %back to i64
  %theirs = bitcast double %x to i64
  %is.too.large = icmp ugt i64 %ours, %theirs
  %result = call spir_func float @odd(float %nearest, i1 %is.inexact, i1 %is.too.large)
  ret float %result
}

define internal spir_func float @odd.uitofp(i64 %x) {
  ; Halving keeps the way back in range.
  %nearest = uitofp i64 %x to float
  %halved = fmul float %nearest, 0.5
  %back = fptoui float %halved to i64
  %doubled = shl i64 %back, 1
  %error = sub i64 %doubled, %x
  %is.large = icmp ugt i64 %x, u0x1000000
  %differs = icmp ne i64 %error, 0
  %is.inexact = and i1 %is.large, %differs
  %is.too.large = icmp sgt i64 %error, 0
  %result = call spir_func float @odd(float %nearest, i1 %is.inexact, i1 %is.too.large)
  ret float %result
}

define internal spir_func float @odd.sitofp(i64 %x) {
  %is.negative = icmp slt i64 %x, 0
  %negated = sub i64 0, %x
  %size = select i1 %is.negative, i64 %negated, i64 %x
  %above = call spir_func float @odd.uitofp(i64 %size)
  %below = fneg float %above
  %result = select i1 %is.negative, float %below, float %above
  ret float %result
}

; The product of two narrow numbers is exact, and so is the error of the sum.
define internal spir_func float @odd.fma(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %sum = fadd float %product, %c
  %c.kept = fsub float %sum, %product
  %product.kept = fsub float %sum, %c.kept
  %c.lost = fsub float %c, %c.kept
  %product.lost = fsub float %product, %product.kept
  %error = fadd float %product.lost, %c.lost
  %is.inexact = fcmp one float %error, 0.0
  %sum.bits = bitcast float %sum to i32
  %error.bits = bitcast float %error to i32
  %signs = xor i32 %sum.bits, %error.bits
  %is.too.large = icmp slt i32 %signs, 0
  %result = call spir_func float @odd(float %sum, i1 %is.inexact, i1 %is.too.large)
  ret float %result
}
