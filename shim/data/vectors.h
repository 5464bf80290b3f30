/* What the kernels need to be written once for all processors. */
#pragma once

/* The loader picks a clone. Other architectures vectorise with their baseline, and ThreadSanitizer
 * is not ready when the loader asks. */
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__SANITIZE_THREAD__)
#define FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif
