// What the files of hazards share. A program runs the story that its first argument names, and with
// a second argument the story's valid twin.
#include <cstring>
#include <map>
#include <sycl/sycl.hpp>
#include <vector>

constexpr size_t N = 1024, BYTES = N * sizeof(int);
using Events = std::vector<sycl::event>;
using Counter = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>;

inline bool wrong;
inline volatile long sink;
inline std::map<std::string, void (*)(sycl::queue &, sycl::queue &, sycl::queue &)> stories;

// `q` is out of order, and `a` and `b` are in order.
#define STORY(name)                                                          \
  static void name(sycl::queue &, sycl::queue &, sycl::queue &);             \
  static const bool has_##name = stories.emplace(#name, name).second;        \
  static void name(sycl::queue &q, sycl::queue &a, sycl::queue &b)

inline Events unless_wrong(sycl::event event) { return wrong ? Events{} : Events{event}; }

// Zeros, which are freed at the end of the story.
template <class T = int> struct Usm {
  sycl::queue &q;
  T *data;
  Usm(sycl::queue &q, sycl::usm::alloc kind, size_t count = N)
      : q(q), data(sycl::malloc<T>(count, q, kind)) {
    q.memset(data, 0, count * sizeof(T)).wait();
  }
  ~Usm() { sycl::free(data, q); }
};
constexpr auto DEVICE = sycl::usm::alloc::device, HOST = sycl::usm::alloc::host,
               SHARED = sycl::usm::alloc::shared;

int main(int count, char **words) {
  wrong = count == 2;
  sycl::queue q, a{sycl::property::queue::in_order{}}, b{sycl::property::queue::in_order{}};
  stories.at(words[1])(q, a, b);
}
