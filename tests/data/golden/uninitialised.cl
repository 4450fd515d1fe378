kernel void k(global int* a, global int* b, int n) ;
kernel void __cld_kernel_k(global int* a, global int* b, int n, __global cld_record* __cld_record, cld_launch __cld_launch, cld_groups __cld_groups) { __cld_context __cld_own; __CLD_CONTEXT const __cld = &__cld_own; const ulong __cld_calls = 0; __cld_start(__cld, __cld_record, __cld_launch); __cld_start_group(__cld, __cld_groups, 0); uint __cld_t0[1] = {0}; __private void* __cld_t1; __cld_origin __cld_t2; __cld_origin __cld_t3; int __cld_t4; __global void* __cld_t5; 

const int i = get_global_id(0);
__CLD_FOR(__cld, __cld_i, sizeof __cld_t0 / 4) __cld_t0[__cld_i] = 0; int t[4]; __cld_hide_unset(__cld, (__private uchar*)&t, sizeof t);
(__cld_t4 = ((*(__private int*)(__cld_t1 = (__private void*)(&(t[b[i] & 3])), __cld_copy(&__cld_t3, __cld_attach_private(__cld_set(&__cld_t2, __CLD_ADDRESS(&t), sizeof t, 2, 4), __cld_t0, 256)), true, __cld_t1)) = 1), __cld_define(__cld, __cld_calls, &__cld_t3, 4, __CLD_ADDRESS(__cld_t1), 4), __cld_t4);
(__cld_t4 = ((*(__global int*)(__cld_t5 = (__global void*)(&(a[i])), true, __cld_t5)) = (*(__private int*)(__cld_t1 = (__private void*)(&(t[0])), __cld_copy(&__cld_t3, __cld_attach_private(__cld_set(&__cld_t2, __CLD_ADDRESS(&t), sizeof t, 2, 4), __cld_t0, 256)), (__cld_read(__cld, __cld_calls, 2, &__cld_t3, 4, __CLD_ADDRESS(__cld_t1), 4, 4, 16), true), __cld_t1)) + 1), __cld_store_suspect(__cld, __cld_calls), __cld_t4);
__CLD_END(__cld) }

