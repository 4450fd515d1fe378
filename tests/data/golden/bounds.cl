int next(global int* p, int i) ;
int __cld_function_next(global int* p, int i, __CLD_CONTEXT __cld, const ulong __cld_calls, __CLD_ORIGIN __cld_origin0) { __global void* __cld_t0; __cld_origin __cld_t1; __cld_unknown(&__cld_t1); __cld_copy(&__cld_t1, __cld_origin0); 
 return (*(__global int*)(__cld_t0 = (__global void*)(&(p[i + 1])), __cld_pass_global(__cld_in_bounds(__cld, __cld_calls, 0, &__cld_t1, __CLD_ADDRESS(__cld_t0), 4, 4, 1), __cld_t0, __cld, 4, 1))); }

kernel void k(global int* a, global int* b, int n) ;
kernel void __cld_kernel_k(global int* a, global int* b, int n, __global cld_record* __cld_record, cld_launch __cld_launch, cld_extent __cld_extent0, cld_extent __cld_extent1) { __cld_context __cld_own; __CLD_CONTEXT const __cld = &__cld_own; const ulong __cld_calls = 0; __cld_start(__cld, __cld_record, __cld_launch); __cld_origin __cld_t0; __cld_unknown(&__cld_t0); __cld_origin __cld_t1; __cld_origin __cld_t2; __cld_unknown(&__cld_t2); __cld_origin __cld_t3; __cld_unknown(&__cld_t3); __global void* __cld_t4; __cld_set_argument(&__cld_t2, __CLD_ADDRESS(a), __cld_extent0, 0, 1); __cld_set_argument(&__cld_t3, __CLD_ADDRESS(b), __cld_extent1, 1, 1); 

const int i = get_global_id(0);
global int* p = (__typeof__(&*(n > 0 ? a : b))) __cld_carry_global((((__typeof__(&*(n > 0 ? a : b)))(n > 0 ?  __cld_carry_global((a), &__cld_t1, &__cld_t2) :  __cld_carry_global((b), &__cld_t1, &__cld_t3)))), &__cld_t0, &__cld_t1);
(*(__global int*)(__cld_t4 = (__global void*)(&(p[__cld_function_next(((b)), ((i)), __cld, __cld_calls << CLD_CALL_BITS | 3, &__cld_t3)])), __cld_pass_global(__cld_in_bounds(__cld, __cld_calls, 1, &__cld_t0, __CLD_ADDRESS(__cld_t4), 4, 4, 1), __cld_t4, __cld, 4, 3))) += 1;
__CLD_END(__cld) }

