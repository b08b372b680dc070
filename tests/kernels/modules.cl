// Kernels for scenarios, which need names and arguments that can be written down.
kernel void add(global int *data, int amount) { data[get_global_id(0)] += amount; }

kernel void scalars(global double *out, char a, long b, float c, double d) { *out = a + b + c + d; }

struct span { int count; int step; global int *data; };
kernel void by_value(struct span span) {
  for (int i = 0; i < span.count; i++) span.data[i] = i * span.step;
}

kernel void reverse(global int *data, local int *copy) {
  copy[get_local_id(0)] = data[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[get_global_id(0)] = copy[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void sub_group_of(global int *out) {
  out[get_local_linear_id()] = 100 * get_max_sub_group_size() + get_sub_group_id();
}

kernel void in_lock_step(global int *data, volatile local int *copy) {
  copy[get_local_id(0)] = data[get_global_id(0)];
  data[get_global_id(0)] = copy[get_local_id(0) ^ (get_sub_group_size() - 1)];
}

kernel void first_sub_group(global int *data, local int *copy) {
  int item = get_local_id(0);
  copy[item] = item;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_sub_group_id() == 0) {
    int mirrored = copy[15 - item];
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    copy[item] = 100 + mirrored;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  data[item] = copy[31 - item];
}

#ifdef COUNTS
global int launches;
kernel void count(global int *out) {
  if (!get_sub_group_id() && !get_sub_group_local_id()) *out = ++launches;
}
#endif

kernel void greet(int number) { printf("kernel %d\n", number); }

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void in_fours(void) {}
