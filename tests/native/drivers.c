/* Prints the devices of each driver on a line. */
#include <stdint.h>
#include <stdio.h>

int zeInit(uint32_t), zeDriverGet(uint32_t *, void **), zeDeviceGet(void *, uint32_t *, void **);
int zeDeviceGetProperties(void *, void *);

int main(void) {
  void *drivers[8], *devices[8];
  uint32_t driver_count = 8;
  if (zeInit(0) || zeDriverGet(&driver_count, drivers)) return 1;
  for (uint32_t d = 0; d < driver_count; d++) {
    uint32_t count = 8;
    zeDeviceGet(drivers[d], &count, devices);
    for (uint32_t n = 0; n < count; n++) {
      uint32_t properties[128] = {3};
      zeDeviceGetProperties(devices[n], properties);
      printf(" %04x%s", properties[6], properties[7] & 1 ? " integrated" : "");
    }
    puts("");
  }
}
