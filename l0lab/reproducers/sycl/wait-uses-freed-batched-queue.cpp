static void reproduce() {
  sycl::queue owner;
  Memory memory(owner, DEVICE);
  sycl::event filled;
  {
    sycl::queue q{{in_order{}, batched{}}};
    filled = q.memset(memory, 1, SIZE);
  }
  filled.wait();
}
