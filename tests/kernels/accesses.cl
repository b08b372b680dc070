// A kernel for each way of touching memory. `a` and `b` point to zeros.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define ID get_global_id(0)
#define KERNEL(name, type) kernel void name(global type *a, global type *b)
#define SPIRV __attribute__((overloadable))

KERNEL(bytes, char) { b[2 * ID + 1] = a[3 * ID]; }
KERNEL(wide_vector, double16) { b[1] = a[2]; }
#ifndef UNTYPED // The runtime has these only for typed pointers.
KERNEL(three_lanes, float) { vstore3(vload3(1, a), 2, b); }
KERNEL(async_copies, short) {
  local short copy[4];
  event_t done = async_work_group_copy(copy, a + 1, 4, 0);
  wait_group_events(1, &done);
  done = async_work_group_strided_copy(b, copy, 3, 5, 0);
  wait_group_events(1, &done);
}
KERNEL(halves, half) {
  vstore_half(vload_half(1, a), 3, b);
  vstore_half3_rtz(vload_half3(2, a), 3, b);
  vstorea_half3(vloada_half3(4, a), 5, b);
}
#endif
KERNEL(second_results, float) {
  b[0] = fract(ID + .5f, a) + modf(ID + .5f, a + 2) + sincos(ID + .5f, a + 4) +
         frexp((double)ID, (global int *)a + 6) + lgamma_r(ID + 3.f, (global int *)a + 8) +
         remquo((float2)ID, 3.f, (global int2 *)a + 5).y;
}
KERNEL(prefetching, int) { prefetch(a, 8); }

typedef struct { char letters[300]; } big;
KERNEL(structure, big) { b[1] = a[0]; }
KERNEL(sized_copy, char) { __builtin_memcpy(b + 1, a + 2, 5 + ID); }
KERNEL(filling, char) { __builtin_memset(b + 1, 7, 40); }

KERNEL(atomics, int) {
  global atomic_int *p = (global atomic_int *)a;
  atomic_store(p + 1, atomic_load(p));
  atomic_exchange(p + 2, 1), atomic_fetch_add(p + 3, 1), atomic_fetch_sub(p + 4, 1);
  atomic_inc(a + 5), atomic_dec(a + 6), atomic_min(a + 7, 1), atomic_max(a + 8, 1);
  atomic_min((global uint *)a + 9, 1), atomic_max((global uint *)a + 10, 1);
  atomic_and(a + 11, 1), atomic_or(a + 12, 1), atomic_xor(a + 13, 1);
  atom_add((global long *)b + 1, 1);
}
KERNEL(flags, atomic_flag) { atomic_flag_test_and_set(a + 1), atomic_flag_clear(b + 2); }
KERNEL(compare_exchange, int) { atomic_cmpxchg(a, 0, 1), atomic_cmpxchg(b, 5, 1); }
SPIRV float __spirv_AtomicFAddEXT(global float *, int, int, float);
SPIRV double __spirv_AtomicFMinEXT(global double *, int, int, double);
SPIRV float __spirv_AtomicFMaxEXT(global float *, int, int, float);
KERNEL(float_atomics, float) {
  __spirv_AtomicFAddEXT(a, 0, 0, 1.f), __spirv_AtomicFMaxEXT(b, 1, 0, 1.f);
  __spirv_AtomicFMinEXT((global double *)b + 1, 1, 0, 1.);
}

SPIRV uint2 intel_sub_group_block_read2(const global uint *);
SPIRV void intel_sub_group_block_write(global uint *, uint);
KERNEL(blocks, uint) { intel_sub_group_block_write(b + 4, intel_sub_group_block_read2(a).y); }

SPIRV int __spirv_ocl_printf(constant char *, int, global char *, global char *, global char *);
KERNEL(printing, char) {
  b[0] = b[1] = b[8] = b[9] = b[10] = 'x';
  __spirv_ocl_printf("%d%% %p %s %.2s\n", 1, a, b, b + 8);
}

__attribute__((noinline)) void put(int *where, int what) { *where = what; }
KERNEL(generic_pointers, int) {
  local int shared[2];
  int own;
  put(&own, 1), put(shared + ID, 2), put(a + 1, own + shared[0]), put(b, 3);
}
KERNEL(chosen, int) { (ID ? a : b)[ID] = 1; }
KERNEL(from_one_to_the_other, char) { a[((volatile size_t){b - a}) + 3] = 1; }
KERNEL(one_lane, int4) { *(global int *)b = ((volatile global int4 *)a)->z; }
KERNEL(hoisted, int) {
  int x = a[0] + 1, y = a[1] * 3;
  *b = ID ? x : y;
}

KERNEL(two_lines, int) {
  b[2 * ID] = 1; // the even ones
  b[2 * ID + 1] = a[ID]; // the odd ones
}
kernel void shifted(global int *a, global int *b, long by) { a[by] = 1, b[0] = 2; }
struct both { int unused; global int *a, *b; };
kernel void by_value(struct both both) { both.a[1] = both.b[2]; }
kernel void keep(global ulong *table, global int *a) { table[0] = (ulong)a; }
kernel void follow(global ulong *table) { ((global int *)table[ID])[3] = 1; }
kernel void where_told(global char *told, global char *a) { if (told[ID]) a[ID] = 1; }

KERNEL(unknown_format, char) { __spirv_ocl_printf(ID ? "%d%s" : "%d%p", 1, a, b, b); }

#ifdef IMPORTS
void mystery(global int *), __devicelib_memcpy(global int *, global int *, size_t);
KERNEL(calls_memcpy, int) { __devicelib_memcpy(a, b, 8); }
KERNEL(calls_a_mystery, int) { mystery(a); }
#endif

#ifdef VARIABLE
global int counts[4];
KERNEL(variable, int) { counts[ID + 1] = 1, put(counts + 3, 1); }
#endif
