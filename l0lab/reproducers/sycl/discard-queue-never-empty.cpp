static void reproduce() {
  sycl::queue q{in_order{}};
  Memory memory(q, DEVICE);
  extra::memset(q, memory, 1, SIZE);
  poll_until([&] { return q.ext_oneapi_empty(); }, "the queue is not empty after 2 s");
  q.wait();
}
