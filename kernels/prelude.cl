// The start of the program.

// Every variant of a kernel must round alike, so multiply-adds are fused only where written out.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
