static void reproduce() {
  sycl::queue q{{in_order{}, batched{}}};
  Memory large(q, DEVICE, LARGE), small(q, DEVICE);
  extra::memset(q, large, 1, LARGE);
  extra::memset(q, small, 1, SIZE);
  poll_until([&] { return q.ext_oneapi_empty(); }, "the queue is not empty after 2 s");
  q.wait();
}
