// Ten tests of Level Zero. One leaks, and $ALSO names another that does.
#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>

struct Desc {
  uint32_t type;
  void *next;
  uint32_t fields[6];
};

extern "C" {
int zeInit(uint32_t), zeDriverGet(uint32_t *, void **), zeContextCreate(void *, Desc *, void **),
    zeContextDestroy(void *), zeEventPoolCreate(void *, Desc *, uint32_t, void **, void **),
    zeEventPoolDestroy(void *);
}

static void *context;

class Pools : public testing::TestWithParam<int> {};

TEST_P(Pools, AreMade) {
  void *pool;
  Desc desc{0x10, nullptr, {1, 4}};
  ASSERT_EQ(zeEventPoolCreate(context, &desc, 0, nullptr, &pool), 0);  // at fault
  const char *also = getenv("ALSO");
  if (GetParam() != 6 && !(also && atoi(also) == GetParam())) zeEventPoolDestroy(pool);
}

INSTANTIATE_TEST_SUITE_P(Ten, Pools, testing::Range(0, 10));

int main(int count, char **words) {
  testing::InitGoogleTest(&count, words);
  uint32_t one = 1;
  void *driver;
  Desc desc{0xd, nullptr, {}};
  if (zeInit(0) || zeDriverGet(&one, &driver) || zeContextCreate(driver, &desc, &context)) return 3;
  int status = RUN_ALL_TESTS();
  zeContextDestroy(context);
  return status;
}
