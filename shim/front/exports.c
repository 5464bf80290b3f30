#include "shim/front/exports.h"

#include "base/memory.h"
#include "shim/job/names.h"

/* The names of every library: Open MPI 4 has the persistent calls as an extension. */
#define EXTENSION(...) __VA_ARGS__
#define EXTENSION_c(...)
#define IN_ALL_FORMS(X, Name, name, suffix) \
    X(MPI_, Name##suffix)                   \
    X(MPI_, I##name##suffix) X(MPI_, Name##_init##suffix) EXTENSION##suffix(X(MPIX_, Name##_init))
#define LARGE_COUNT_FUNCTIONS(X) COUNTED_FUNCTIONS(X, _c)

/* A jump leaves the arguments and the return address where they are. Elsewhere, a call passes on as
 * many words as any function has. */
#define IN_ASSEMBLY(symbol, code)                                                  \
    __asm__(".pushsection .text\n.p2align 4\n.globl " #symbol "\n.type " #symbol   \
            ", %function\n" #symbol ":\n" code "\n.size " #symbol ", . - " #symbol \
            "\n.popsection");
#if defined(__x86_64__)
#define JUMP(symbol) IN_ASSEMBLY(symbol, "endbr64\njmp *target_" #symbol "(%rip)")
#else
#define JUMP(symbol)                                                      \
    __attribute__((visibility("default"))) int symbol(WORDS(uintptr_t)) { \
        return target_##symbol(WORDS());                                  \
    }
#endif

#define DEFINE_NAME(symbol, export, name)                                            \
    static int first_##symbol(WORDS(uintptr_t)) {                                    \
        return front_resolve(&(export), name, __builtin_return_address(0))(WORDS()); \
    }                                                                                \
    _Atomic(Function *) target_##symbol = first_##symbol;                            \
    JUMP(symbol)

#define DEFINE(prefix, stem)                                                   \
    extern _Atomic(Function *) target_##prefix##stem, target_P##prefix##stem;  \
    static const Export export_##prefix##stem = {                              \
        "P" #prefix #stem, {&target_##prefix##stem, &target_P##prefix##stem}}; \
    DEFINE_NAME(prefix##stem, export_##prefix##stem, NAME_PLAIN)               \
    DEFINE_NAME(P##prefix##stem, export_##prefix##stem, NAME_PROFILING)

#pragma GCC visibility push(hidden)
REPLACED_FUNCTIONS(DEFINE)
#pragma GCC visibility pop

#define LIST(prefix, stem) &export_##prefix##stem,
const Export *const EXPORTS[] = {REPLACED_FUNCTIONS(LIST)};
const int EXPORT_COUNT = LENGTH(EXPORTS);
