#include "shim/front/exports.h"

#include "base/memory.h"
#include "shim/job/names.h"

#include <stdatomic.h>

/* The names of every library: Open MPI 4 has the persistent calls as an extension. */
#define EXTENSION(...) __VA_ARGS__
#define EXTENSION_c(...)
#define IN_ALL_FORMS(X, Name, name, suffix) \
    X(MPI_, Name##suffix)                   \
    X(MPI_, I##name##suffix) X(MPI_, Name##_init##suffix) EXTENSION##suffix(X(MPIX_, Name##_init))
#define LARGE_COUNT_FUNCTIONS(X) COUNTED_FUNCTIONS(X, _c)

#define JUMP(symbol, export, name)                                                           \
    static int first_##symbol(WORDS(uintptr_t)) {                                            \
        return front_resolve(&(export), name, __builtin_return_address(0))(WORDS());         \
    }                                                                                        \
    __attribute__((visibility("default"))) int symbol(WORDS(uintptr_t)) {                    \
        return atomic_load_explicit(&(export).targets[name], memory_order_acquire)(WORDS()); \
    }

#define DEFINE(prefix, stem)                                                               \
    static Function first_##prefix##stem, first_P##prefix##stem;                           \
    static Export export_##prefix##stem = {"P" #prefix #stem,                              \
                                           {first_##prefix##stem, first_P##prefix##stem}}; \
    JUMP(prefix##stem, export_##prefix##stem, NAME_PLAIN)                                  \
    JUMP(P##prefix##stem, export_##prefix##stem, NAME_PROFILING)

REPLACED_FUNCTIONS(DEFINE)

#define LIST(prefix, stem) &export_##prefix##stem,
Export *const EXPORTS[] = {REPLACED_FUNCTIONS(LIST)};
const int EXPORT_COUNT = LENGTH(EXPORTS);
