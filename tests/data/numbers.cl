#include "kernel-cases.h"

// `a` holds 1 to 64, so ZERO is 0 in work-item 7 alone. With BAD=0 it is never 0.
#define ZERO (a[I] - OR(8, 80))
#define F ((global float*)b)
#define BIG OR(3e37f, 1.0f)
#define DATA_NAN as_float(0x7FC00000 + c[0])
#define DATA_INFINITY as_float(0x7F7FFFFF + c[0])
typedef struct { long id; float2 at; float mass[2]; } Body;

float ratio(float x, float y) { return x / y; }  // in_helper
float square(float x) { return x * x; }  // product_in_helper
float twice(float x) { return x + x; }
void set_root(float* to, float x) { *to = sqrt(x); }  // through_pointer
Body body_of(float x) { Body made = {1, (float2)(1, 2), {3, 4}}; made.mass[1] = 1 / x; return made; }  // in_struct

K(zero_by_zero) { float d = ZERO;
  float pull = d / fabs(d);  // zero_by_zero
  F[I] = 2 * pull + 1; }
K(logarithm) { F[I] = log(fabs((float)ZERO)); }  // logarithm
K(root) { float x = sqrt(abs(ZERO) - 0.5f);  // root
  float y = twice(x); F[I] = y - 1; }
K(in_helper) { F[I] = ratio(1, ZERO) + ratio(2, 3 + L); }
K(product_in_helper) { F[I] = square(BIG / (L + 1)) + square(L); }
K(product_then_sum) { float p = (BIG * L) * a[I];  // product_then_sum
  float q = p + 1; F[I] = q; }
K(growing_sum) { float x = BIG; for (int i = 0; i < 30 + L; ++i) { float step = 0.25f * x;
    x += step; }  // growing_sum
  F[I] = x; }
K(update_in_memory) { F[I] = 3;
  F[I] /= ZERO; }  // update_in_memory
K(lane_in_memory) { global float4* v = (global float4*)b; v[I] = 1;
  v[I].yw /= (float)ZERO; }  // lane_in_memory
K(one_lane) { vstore4((float4)(DATA_NAN, 2, 3, 4) / (float4)(1, 1, ZERO, 1), I, F); }  // one_lane
K(direction) { float3 d = (float3)(ZERO, 0, 0);
  float3 unit = d / length(d);  // direction
  vstore3(unit, I, F); }
K(through_pointer) { float x; set_root(&x, abs(ZERO) - 0.5f); F[I] = x; }
K(through_array) { float t[4]; for (int i = 0; i < 4; ++i)
    t[i] = 1.0f / (ZERO + 100 * i);  // through_array
  F[I] = t[0] + t[L % 4]; }
K(in_struct) { if (L == 7) *(global Body*)b = body_of(ZERO); }
K(through_local) { local float t[16];
  t[L] = 1.0f / ZERO;  // through_local
  barrier(LOCAL); if (L == 0) { float sum = 0; for (int i = 0; i < 16; ++i) sum += t[i]; F[0] = sum; } }
K(chosen) { float r = 1.0f / ZERO;  // chosen
  F[I] = L > 2 ? r : 0; }
K(as_bits) { b[I] = as_int(1.0f / ZERO); }  // as_bits
K(atomic_sum) { union { uint bits; float value; } next; float share = L == 7 ? 1.0f / ZERO : 0;  // atomic_sum
  next.value = share; atomic_xchg((global uint*)b + I, next.bits); }
K(second_is_kept) { float r = 0.0f / (a[I] - 8); if (isnan(r)) r = 0;
  r += 1.0f / ZERO;  // second_is_kept
  F[I] = r; }

K(division) { b[I] = 1000 / ZERO; }  // division
K(remainder_of) { b[I] %= (uint)ZERO; }  // remainder_of
K(vector_division) { b[I] = ((int2)(6) / (int2)(3, ZERO)).x; }  // vector_division
K(sum_overflows) { b[I] = a[I] + OR(INT_MAX - 15, 5); }  // sum_overflows
K(product_overflows) { int h = a[I]; for (int i = 0; i < OR(9, 2); ++i)
    h *= 31;  // product_overflows
  b[I] = h; }
K(wide_product) { b[I] = (a[I] * OR(0x1000000000000000L, 7L)) >> 40; }  // wide_product
K(negation) { int least = OR(INT_MIN, 0) + (a[I] - 1);
  b[I] = -least; }  // negation
K(increment) { b[I] = OR(INT_MAX, 0) - (a[I] - 1);
  ++b[I]; }  // increment
K(cast) { b[I] = (uchar)(a[I] * OR(16.0f, 15.0f)); }  // cast
K(conversion) { b[I] = convert_short4_rtp((float4)(1, 2, 3, OR(32767.5f, 32766.5f)) * (a[I] > 0)).x; }  // conversion
K(implicit_conversion) { b[I] = a[I] * OR(2e8f, 1e8f); }  // implicit_conversion

// These are correct either way.
K(nan_of_data) { F[I] = DATA_NAN * 2 + sqrt(DATA_NAN) / L; }
K(infinity_of_data) { float p = DATA_INFINITY * (L + 1); float q = p - DATA_INFINITY; F[I] = q + 1; }
K(replaced) { float r = 0.0f / (a[I] - 8); if (isnan(r)) r = 0; F[I] = r + DATA_NAN; }
K(replaced_by_literal) { float r = 1.0f / (a[I] - 8); F[I] = isinf(r) ? INFINITY : r; }
K(replaced_by_select) { float2 r = (float2)(0) / (float)(a[I] - 8); vstore2(select(r, INFINITY, isnan(r)), I, F); }
K(replaced_in_memory) { F[I] = 1.0f / (a[I] - 8); if (!isfinite(F[I])) F[I] = 0; }
K(replaced_in_struct) { Body one = {1, (float2)(1), {2, 1.0f / (a[I] - 8)}}; if (isinf(one.mass[1])) one.mass[1] = 0;
  if (L == 7) *(global Body*)b = one; }
K(absorbed) { float r = 1.0f / (a[I] - 8); F[I] = fmin(r, 5) + 1 / r + DATA_NAN; }
K(literal_each_round) { for (int i = 0; i < 2; ++i) { float best = INFINITY; F[2 * I + i] = best + 1;
    best = 1.0f / (a[I] - 8); z[I] = best > 0; } }
K(kept_in_local) { local float t[16]; t[L] = 1.0f / (a[I] - 8); barrier(LOCAL); F[I] = fmin(t[15 - L], 9); }
K(wraps_unsigned) { b[I] = (uint)a[I] * 0x9E3779B1u + (char)(a[I] * 100); }
K(at_the_limits) { b[I] = (a[I] + (INT_MAX - 16)) / (a[I] - 17) + convert_uchar_sat(a[I] * 99.0f) + (uchar)(a[I] * -0.05f); }
K(constants) { enum { n = 2 * 3 }; const int m = n + 1; float t[n * 2] = {1.0f / 3}; switch (L) { case n + 1: t[1] = m; } F[I] = t[L % 2]; }

// Each changes if a product is no longer fused with its sum, or newly is.
#define X (a[I] * 0.1f)
#define Y (z[I] * 0.013f + 1)
K(fused_in_expression) { float x = X, y = Y, w = as_float(as_int(x * y) ^ c[0]); F[I] = x * y - w; }
K(fused_across_statements) { float x = X, y = Y, w = z[I] * 0.17f; float p = x * y; float q = p - w; F[I] = q; }
K(fused_across_a_check) { float x = X, y = Y; float p = x * y; float r = sqrt(x) / y; F[I] = p - r; }
K(fused_across_functions) { F[I] = square(X) - square(Y); }
K(fused_update) { float s = X; for (int i = 0; i < 5; ++i) { float d = s * Y; s -= d; s *= 0.9f; s += X; } F[I] = s; }
K(fused_quotient) { float x = X, y = Y; F[I] = x / y - 3.3f * x; }
K(fused_vector) { float4 v = (float4)(X, Y, 1.7f, X + 1), p = v * v.yzwx; v = normalize(v) + p; vstore4(v - dot(v, v.wzyx), I, F); }
