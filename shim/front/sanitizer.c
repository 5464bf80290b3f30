/* A program built with AddressSanitizer refuses to start unless the sanitizer is the first library,
 * lest another replace malloc. The shim replaces nothing of the C library's, so it says that this
 * is in order. The sanitizer asks before any constructor runs, so it takes an exported function. */

__attribute__((visibility("default"), no_sanitize_address)) const char *
__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
