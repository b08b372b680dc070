/* The loader's own functions, which the front end in Intel's adapters wants from 2025.2. */
#include "shim.h"

struct component {
  char name[64];
  uint32_t api_version;
  int major, minor, patch;
};

LOADER_EXPORT uint32_t zelLoaderGetVersion(struct component *version) {
  *version = (struct component){"loader", 1 << 16 | API_MINOR, 1, 32, 0};
  return 0;
}

LOADER_EXPORT uint32_t zelLoaderGetVersions(size_t *count, struct component *versions) {
  if (versions && *count) zelLoaderGetVersion(versions);
  *count = 1;
  return 0;
}

int64_t loader_release(uint32_t api_version) {
  struct component loader;
  zelLoaderGetVersion(&loader);
#ifdef STAND_IN
  (void)api_version;
#else
  /* The oldest cannot be asked, but only they want so old an API. */
  if ((api_version & 0xffff) < 3) return RELEASE(1, 0, 0);
  void *library = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (library) {
    uint32_t (*ask)(size_t *, struct component *) = dlsym(library, "zelLoaderGetVersionsInternal");
    size_t count = 1; /* The loader lists itself before its layers. */
    if (ask) ask(&count, &loader);
    dlclose(library);
  }
#endif
  return RELEASE(loader.major, loader.minor, loader.patch);
}

LOADER_EXPORT uint32_t zelLoaderTranslateHandle(uint32_t type, void *handle, void **translated) {
  (void)type;
  *translated = handle;
  return 0;
}

static void forget_callback(uint32_t index) { (void)index; }

/* The shim is never unloaded, so there is no teardown to tell of. */
LOADER_EXPORT uint32_t zelRegisterTeardownCallback(void *callback, void (**forget)(uint32_t),
                                                   uint32_t *index) {
  (void)callback;
  *forget = forget_callback;
  *index = 1;
  return 0;
}

/* Success, false or null, whichever the caller expects. */
static uint64_t zero(void) { return 0; }

#define ALIAS(name, target) LOADER_EXPORT __typeof__(target) name __attribute__((alias(#target)));
ALIAS(zelGetLoaderVersion, zelLoaderGetVersion)
ALIAS(zelLoaderGetVersionsInternal, zelLoaderGetVersions)
ALIAS(zelLoaderTranslateHandleInternal, zelLoaderTranslateHandle)
ALIAS(zeLoaderInit, zero)
ALIAS(zeLoaderGetTracingHandle, zero)
ALIAS(zelLoaderDriverCheck, zero)
ALIAS(zelLoaderTracingLayerInit, zero)
ALIAS(zelLoaderGetContext, zero)
ALIAS(zelLoaderContextTeardown, zero)
ALIAS(zelSetDelayLoaderContextTeardown, zero)
ALIAS(zelSetDriverTeardown, zero)
ALIAS(zelCheckIsLoaderInTearDown, zero)
