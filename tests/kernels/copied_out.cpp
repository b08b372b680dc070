// Copies that overlap one pending byte, and with an argument those that end or start next to it.
#include <cstring>
#include <sycl/sycl.hpp>

struct Record {
  char bytes[48];
} record;
char out[4096];

int main(int count, char **) {
  const int right = count > 1;
  volatile size_t few = 23, many = 1000;
  sycl::queue q;
  char *usm = sycl::malloc_shared<char>(4096, q), *busy = usm + 2005;
  q.single_task([=] { *busy = 1; });
  std::memcpy(out, busy + right, few);                    // races
  std::memcpy(out + 1, busy + 1 - right - many, many);    // races
  std::memcpy(out + 2, busy + (right ? 1 : -500), many);  // races
  record = *reinterpret_cast<Record *>(busy + 1 - right - sizeof record);  // races
  q.wait();
  sycl::free(usm, q);
}
