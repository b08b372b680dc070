kernel void shift(global int *to, global const int *from, int by) {
  to[get_global_id(0)] = from[(int)get_global_id(0) + by];
}
