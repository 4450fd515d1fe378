kernel void k(global int* a, global int* b, int n) ;
kernel void __cld_kernel_k(global int* a, global int* b, int n, __global cld_record* __cld_record, cld_launch __cld_launch, cld_groups __cld_groups, __local ulong* __cld_pool, cld_shadow __cld_shadow0) { __cld_context __cld_own; __CLD_CONTEXT const __cld = &__cld_own; const ulong __cld_calls = 0; __cld_start(__cld, __cld_record, __cld_launch); __cld_start_group(__cld, __cld_groups, 0); __local uint __cld_votes[12]; __cld->group.votes = __cld_votes; __cld_clear(__cld, __cld_votes, 12); __cld->group.pool = __cld_pool; __cld_clear(__cld, (__local uint*)__cld_pool, 2 * __cld_groups.x); barrier(CLK_LOCAL_MEM_FENCE); __cld->shadows[0] = 0; __cld->global_bits[0] = 0; __cld->shadows[0] = __cld_shadow0; __local void* __cld_t0; __cld_origin __cld_t1; __cld_origin __cld_t2; int __cld_t3; 

const int i = get_global_id(0);
local int t[16];
(__cld_t3 = ((*(__local int*)(__cld_t0 = (__local void*)(&(t[b[i] & 15])), __cld_copy(&__cld_t2, __cld_attach(__cld_set(&__cld_t1, __CLD_LOCAL_ADDRESS(&t), sizeof t, 2, 3), __cld, 0)), true, __cld_t0)) = i), __cld_race(__cld, __cld_calls, 0, &__cld_t2, __CLD_LOCAL_ADDRESS(__cld_t0), 4, 4, 4, (const __private uchar*)&__cld_t3 + 0), __cld_t3);
{ if (__cld->group.off == 0 && !(i < n)) { __cld->group.off = 3; __cld->group.condition = 2; } {  if (__cld_all_arrive(__cld, __cld_calls, 3)) ((void)0, __cld_pass_barrier(__cld, __cld_calls, 1)); if (__cld->group.off != 0) goto __cld_t4; (void)0; __cld_t4:; } if (__cld->group.off == 3) __cld->group.off = 0;  }
a[i] = (*(__local int*)(__cld_t0 = (__local void*)(&(t[0])), __cld_copy(&__cld_t2, __cld_attach(__cld_set(&__cld_t1, __CLD_LOCAL_ADDRESS(&t), sizeof t, 2, 3), __cld, 0)), (__cld_race(__cld, __cld_calls, 4, &__cld_t2, __CLD_LOCAL_ADDRESS(__cld_t0), 4, 4, 2, 0), true), __cld_t0));
__CLD_END(__cld) }

