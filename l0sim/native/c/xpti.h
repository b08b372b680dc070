/* XPTI's proxy, which UR and SYCL each link, loads the library that this names. */
#define DISPATCHER_VARIABLE "XPTI_FRAMEWORK_DISPATCHER"
