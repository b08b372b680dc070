// The host races with a command. A comment marks the line of the finding, and its other side.
#include <algorithm>
#include <numeric>
#include <thread>

#include "story.hpp"

STORY(result_read_before_the_wait) {
  Usm<> out(q, SHARED);
  int *x = out.data;
  auto made = q.parallel_for(N, [=](auto i) { x[i] = i; });  // other
  if (!wrong) made.wait();
  sink = x[N - 1];  // ZE-MEM-RACE
  q.wait();
}

STORY(reduction_read_before_the_wait) {
  Usm<> total(q, SHARED, 1);
  auto sum = sycl::reduction(total.data, sycl::plus<>());
  q.parallel_for(sycl::range<1>(N), sum, [](auto, auto &sum) { sum += 1; });  // other
  if (!wrong) q.wait();
  sink = *total.data;  // ZE-MEM-RACE
  q.wait();
}

STORY(download_summed_before_the_wait) {
  Usm<> data(q, DEVICE), result(q, HOST);
  a.memcpy(result.data, data.data, BYTES);  // other
  if (!wrong) a.wait();
  sink = std::accumulate(result.data, result.data + N, 0);  // ZE-MEM-RACE
  a.wait();
}

STORY(staging_refilled_too_early) {
  Usm<> staging(q, HOST), data(q, DEVICE, 4 * N);
  for (int turn = 0; turn < 4; turn++) {
    std::memset(staging.data, turn, BYTES);                             // ZE-MEM-RACE
    auto sent = a.memcpy(data.data + turn * N, staging.data, BYTES);  // other
    if (!wrong) sent.wait();
  }
  a.wait();
}

STORY(input_changed_under_a_kernel) {
  Usm<> in(q, HOST), out(q, DEVICE);
  int *x = in.data, *y = out.data;
  a.parallel_for(N, [=](auto i) { y[i] = x[i]; });  // other
  sink = x[5];
  if (!wrong) a.wait();
  x[5] = 1;  // ZE-MEM-RACE
  a.wait();
}

STORY(poll_of_the_wrong_event) {
  using sycl::info::event::command_execution_status, sycl::info::event_command_status;
  Usm<> first(q, SHARED), second(q, SHARED);
  int *x = first.data, *y = second.data;
  auto early = a.parallel_for(N, [=](auto i) { x[i] = 1; });
  auto late = a.parallel_for(N, [=](auto i) { y[i] = 2; });  // other
  auto polled = wrong ? early : late;
  while (polled.get_info<command_execution_status>() != event_command_status::complete) continue;
  sink = x[0];
  sink = y[0];  // ZE-MEM-RACE
  a.wait();
}

STORY(wait_on_the_wrong_queue) {
  Usm<> first(q, SHARED), second(q, SHARED);
  int *x = first.data, *y = second.data;
  a.parallel_for(N, [=](auto i) { x[i] = 1; });  // other
  b.parallel_for(N, [=](auto i) { y[i] = 2; });
  (wrong ? b : a).wait();
  sink = x[3];  // ZE-MEM-RACE
  a.wait(), b.wait();
}

STORY(innocent_touch_of_the_page_comes_first) {
  Usm<char> text(q, SHARED, 64);
  char *x = text.data;
  a.parallel_for(32, [=](auto i) { x[i] = 'a'; });  // other
  for (volatile int turn = 0; turn < 20; turn = turn + 1) x[32 + turn] = 'b';
  sink = *static_cast<volatile char *>(x + 32 - wrong);  // ZE-MEM-RACE
  a.wait();
}

STORY(double_buffering_fills_the_wrong_half) {
  constexpr size_t HALF = 1 << 20;
  Usm<> staging(q, HOST, 2 * HALF), data(q, DEVICE, HALF);
  int *x = staging.data, *y = data.data, *next = x + HALF - wrong;
  a.parallel_for(HALF, [=](auto i) { y[i] += x[i]; });  // other
  for (size_t i = HALF; i--;) next[i] = i;              // ZE-MEM-RACE
  a.wait();
}

STORY(host_task_before_its_kernel) {
  Usm<> out(q, SHARED);
  int *x = out.data;
  auto made = a.parallel_for(N, [=](auto i) { x[i] = i; });  // other
  b.submit([&](sycl::handler &h) {
    h.depends_on(unless_wrong(made));
    h.host_task([=] { sink = x[9]; });  // ZE-MEM-RACE
  });
  a.wait(), b.wait();
}

STORY(read_after_a_long_sleep) {
  Usm<> out(q, SHARED);
  int *x = out.data;
  q.single_task([=] { *x = 1; });  // other
  wrong ? std::this_thread::sleep_for(std::chrono::milliseconds(1300)) : q.wait();
  sink = *x;  // ZE-MEM-RACE
  q.wait();
}

STORY(result_copied_out_before_the_wait) {
  Usm<> out(q, SHARED);
  std::vector<int> kept(N);
  q.fill(out.data, 4, N);  // other
  if (!wrong) q.wait();
  std::copy(out.data, out.data + N, kept.begin());  // ZE-MEM-RACE
  sink = kept[sink % N];
  q.wait();
}

STORY(kernel_behind_a_host_task) {
  Usm<> out(q, SHARED), other(q, DEVICE);
  int *x = out.data, *y = other.data;
  auto prepared = a.submit([&](sycl::handler &h) { h.host_task([=] { x[0] = 1; }); });
  a.parallel_for(N, [=](auto i) { x[i] += 1; });  // other
  auto next = a.parallel_for(N, [=](auto i) { y[i] = 1; });
  if (wrong) prepared.wait(), std::this_thread::sleep_for(std::chrono::milliseconds(1500));
  else next.wait();
  sink = x[1];  // ZE-MEM-RACE
  a.wait();
}
