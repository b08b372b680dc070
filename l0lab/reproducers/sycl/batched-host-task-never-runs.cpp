static void reproduce() {
  sycl::queue q{{in_order{}, batched{}}};
  static bool has_run;
  extra::host_task(q, [] { has_run = true; });
  q.wait();
  if (!has_run) fail("the queue's wait returned, and its host task has not run");
}
