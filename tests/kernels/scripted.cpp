// Runs the programs that tests/race_rig.py writes, from standard input, and prints a sum for each.
// A comment at the end of a line names the kind of step whose place that is.
#include <cstring>
#include <iostream>
#include <sycl/sycl.hpp>
#include <vector>

using Byte = unsigned char;
using Atomic = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;

size_t number() {
  size_t value;
  std::cin >> value;
  return value;
}

struct Program {
  std::vector<sycl::queue> queues;
  std::vector<std::pair<Byte *, size_t>> blocks;
  std::vector<sycl::event> events;
  Byte **table = nullptr;
  unsigned sum = 0;

  Byte *address() {
    Byte *block = blocks[number()].first;
    return block + number();
  }

  void add_to_sum(const std::vector<Byte> &bytes) {
    for (Byte each : bytes) sum = sum * 31 + each;
  }

  sycl::event submit(const std::string &kind) {
    sycl::queue &q = queues[number()];
    std::vector<sycl::event> after(number());
    for (auto &each : after) each = events[number()];
    if (kind == "barrier") return q.ext_oneapi_submit_barrier();
    const size_t block = number(), offset = number(), count = number(), step = number();
    Byte *to = blocks[block].first + offset, *from = address(), **rows = table;
    auto *words = reinterpret_cast<unsigned *>(to), *source = reinterpret_cast<unsigned *>(from);
    auto add_bytes = [=](size_t i) { to[i * step] += from[i] + 1; };
    auto set_words = [=](size_t i) { words[i * step] = source[i * step] + i; };
    auto scatter = [=](size_t i) { rows[block][offset + (i * i + i) / 2 % 256] = from[i]; };
    auto count_up = [=](size_t i) { Atomic(words[i * step]) += source[i]; };
    if (kind == "bytes") return q.parallel_for(count, after, add_bytes);   // bytes
    if (kind == "words") return q.parallel_for(count, after, set_words);   // words
    if (kind == "scatter") return q.parallel_for(count, after, scatter);   // scatter
    if (kind == "atomic") return q.parallel_for(count, after, count_up);   // atomic
    if (kind == "copy") return q.memcpy(to, from, count, after);           // copy
    return q.memset(to, count % 251, count, after);                        // fill
  }

  void touch(const std::string &kind) {
    Byte *at = address();
    std::vector<Byte> bytes(number(), 9);
    volatile Byte *single = at;
    const size_t size = bytes.size();
    if (kind == "read") std::memcpy(bytes.data(), at, size);                   // read
    if (kind == "write") std::memcpy(at, bytes.data(), size);                  // write
    for (size_t i = 0; kind == "peek" && i < size; i++) bytes[i] = single[i];  // peek
    for (size_t i = 0; kind == "poke" && i < size; i++) single[i] = 9;         // poke
    add_to_sum(bytes);
  }

  void allocate() {
    sycl::queue &q = queues[0];
    const size_t size = number();
    auto *block = sycl::malloc<Byte>(size, q, sycl::usm::alloc(number()));
    q.memset(block, blocks.size(), size).wait();
    if (!table) table = sycl::malloc_host<Byte *>(16, q);
    table[blocks.size()] = block;
    blocks.emplace_back(block, size);
  }

  void end() {
    for (auto &q : queues) q.wait();
    for (auto [block, size] : blocks) {
      std::vector<Byte> bytes(size);
      queues[0].memcpy(bytes.data(), block, size).wait();
      add_to_sum(bytes);
      sycl::free(block, queues[0]);
    }
    sycl::free(table, queues[0]);
    std::cout << sum << std::endl;
  }

  void run() {
    using sycl::info::event::command_execution_status, sycl::info::event_command_status;
    for (std::string kind; std::cin >> kind && kind != "end";) {
      if (kind == "in_order") queues.emplace_back(sycl::property::queue::in_order{});
      else if (kind == "out_of_order") queues.emplace_back();
      else if (kind == "block") allocate();
      else if (kind == "finish") queues[number()].wait();
      else if (kind == "wait") events[number()].wait();
      else if (kind == "read" || kind == "write" || kind == "peek" || kind == "poke") touch(kind);
      else if (kind != "poll") events.push_back(submit(kind));
      else
        for (auto event = events[number()];
             event.get_info<command_execution_status>() != event_command_status::complete;)
          continue;
    }
    end();
  }
};

int main() {
  // As under pytest, each finding then names the program that drew it.
  for (std::string name; std::cin >> name; Program().run())
    setenv("PYTEST_CURRENT_TEST", name.c_str(), 1);
}
