// Pairs of kernels in no order. With a second argument they touch different bytes.
#include <dlfcn.h>
#include <sycl/ext/oneapi/backend/level_zero.hpp>
#include <sycl/sycl.hpp>

namespace ex = sycl::ext::oneapi::experimental;
ex::device_global<int[2], decltype(ex::properties(ex::device_image_scope))> counts;

struct Pair {
  int x, y;
  // The optimizer reads both, as a reference cannot fault.
  int one(bool first) const { return first ? x + 1 : y * 3; } // hoisted
};

template <class... Arguments> void ze(const char *name, Arguments... arguments) {
  auto function = dlsym(dlopen("libze_loader.so.1", RTLD_NOW), name);
  if (reinterpret_cast<int (*)(Arguments...)>(function)(arguments...)) abort();
}

int main(int count, char **words) {
  std::string story = words[1];
  int apart = count > 2;
  sycl::queue q;
  int *data = sycl::malloc_device<int>(4, q);
  q.memset(data, 0, 4 * sizeof(int)).wait();
  if (story == "atomic") {
    q.single_task([=] {
      sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> total(*data);
      total += 1; // atomic
    });
    q.single_task([=] {
      data[2] = 1;
      data[apart] = 1; // atomic
    });
  } else if (story == "variable") {
    q.single_task([=] {
      counts[0] = 1; // variable
    });
    q.single_task([=] {
      *data = counts[apart]; // variable
    });
  } else if (story == "hoisted") {
    q.single_task([=] {
      data[2] = reinterpret_cast<Pair *>(data)->one(!apart);
    });
    q.single_task([=] {
      data[0] = 1; // hoisted
    });
  } else if (story == "mapped") {
    sycl::context context = q.get_context();
    size_t size = ex::get_mem_granularity(q.get_device(), context);
    uintptr_t start = ex::reserve_virtual_mem(size, context);
    ex::physical_mem memory(q, size);
    int *mapped = static_cast<int *>(memory.map(start, size, ex::address_access_mode::read_write));
    q.single_task([=] {
      mapped[0] = 1; // mapped
    });
    q.single_task([=] {
      mapped[apart] = 2; // mapped
    });
    q.wait();
    ex::unmap(mapped, size, context);
    ex::free_virtual_mem(start, size, context);
  } else if (story == "imported") {
    constexpr auto backend = sycl::backend::ext_oneapi_level_zero;
    auto context = sycl::get_native<backend>(q.get_context());
    int *own = sycl::malloc_device<int>(1 << 22, q), *imported;
    struct { char bytes[64]; } handle;
    ze("zeMemGetIpcHandle", context, own, &handle);
    ze("zeMemOpenIpcHandle", context, sycl::get_native<backend>(q.get_device()), handle, 0, &imported);
    q.single_task([=] {
      own[0] = 1; // imported
    });
    q.single_task([=] {
      imported[apart] = 2; // imported
    });
    q.wait();
    ze("zeMemCloseIpcHandle", context, imported);
    sycl::free(own, q);
  }
  q.wait();
  sycl::free(data, q);
}
