static void reproduce() {
  sycl::queue q{{in_order{}, batched{}}};
  Memory memory(q, DEVICE);
  auto filled = q.memset(memory, 1, SIZE);
  poll_until([&] { return is_complete(filled); }, "the fill is not complete after 2 s");
  q.wait();
}
