// A kernel and the function that it calls: in one module, or with KERNEL or LIBRARY in two.
int sum(int first, int second);

#ifndef KERNEL
int sum(int first, int second) { return first + second; }
#endif
#ifndef LIBRARY
kernel void add(global int *data, int amount) {
  for (int i = 0; i < amount; i++) *data = sum(*data, 1);
}
#endif
