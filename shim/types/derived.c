#include "shim/types/derived.h"

#include "base/memory.h"
#include "shim/job/job.h"
#include "shim/types/decode.h"

#include <pthread.h>
#include <stdlib.h>

/* An attribute costs more than decoding a simple type, and some programs make a type for each call.
 * So a handle must come so many times first, or have so many blocks. */
enum { USES_BEFORE_KEEPING = 16, BLOCKS_WORTH_KEEPING = 64, HINT_BITS = 10 };

/* Only hints, which save asking for an attribute that is not there. A handle may stand for another
 * type at any time, so the attribute alone says what it is. */
static struct {
    _Atomic(MPI_Datatype) kept;
    atomic_int uses;
} hints[1 << HINT_BITS];

static int key;
static pthread_mutex_t keeping = PTHREAD_MUTEX_INITIALIZER;

void layout_release(const Layout *layout) {
    Layout *owned = (Layout *)layout;
    if (!layout || layout->predefined ||
        atomic_fetch_sub_explicit(&owned->users, 1, memory_order_acq_rel) > 1)
        return;
    typemap_free(&owned->map);
    free(owned);
}

static int forget(MPI_Datatype type, int unused_key, void *layout, void *extra) {
    (void)unused_key, (void)extra;
    size_t slot = HANDLE_HASH(type, HINT_BITS);
    atomic_store_explicit(&hints[slot].kept, MPI_DATATYPE_NULL, memory_order_relaxed);
    atomic_store_explicit(&hints[slot].uses, 0, memory_order_relaxed);
    layout_release(layout);
    return MPI_SUCCESS;
}

static Layout *find_kept(MPI_Datatype type) {
    Layout *layout;
    int found;
    PMPI_Type_get_attr(type, key, &layout, &found);
    return found ? layout : NULL;
}

static Layout *add_user(Layout *layout) {
    atomic_fetch_add_explicit(&layout->users, 1, memory_order_acq_rel);
    return layout;
}

static void consider_keeping(Layout *layout, size_t slot) {
    int uses = atomic_load_explicit(&hints[slot].uses, memory_order_relaxed) + 1;
    bool is_long_list = layout->map.places && layout->map.blocks >= BLOCKS_WORTH_KEEPING;
    bool keeps = uses >= USES_BEFORE_KEEPING || is_long_list;
    atomic_store_explicit(&hints[slot].uses, keeps ? 0 : uses, memory_order_relaxed);
    if (!keeps || !layout->committed || layout->dying)
        return;
    /* Replacing an attribute would release a layout that another thread has just found. */
    pthread_mutex_lock(&keeping);
    if (!find_kept(layout->type))
        PMPI_Type_set_attr(layout->type, key, add_user(layout));
    pthread_mutex_unlock(&keeping);
    atomic_store_explicit(&hints[slot].kept, layout->type, memory_order_release);
}

OUT_OF_LINE static const Layout *acquire_derived(MPI_Datatype type) {
    if (type == MPI_DATATYPE_NULL || type == (MPI_Datatype)0)
        return NULL;
    size_t slot = HANDLE_HASH(type, HINT_BITS);
    bool hinted = atomic_load_explicit(&hints[slot].kept, memory_order_acquire) == type;
    Layout *layout = hinted ? find_kept(type) : NULL;
    if (layout)
        return add_user(layout);

    /* Packing nothing is the only way to ask whether a type is committed. */
    char nothing = 0;
    int position = 0;
    layout = reallocate(NULL, 1, sizeof *layout);
    *layout = (Layout){.type = type, .users = 1};
    layout->committed =
        PMPI_Pack(&nothing, 0, type, &nothing, 1, &position, job.comm) == MPI_SUCCESS;
    layout_decode(layout);
    consider_keeping(layout, slot);
    return layout;
}

const Layout *layout_acquire(MPI_Datatype type) {
    const Layout *layout = *layout_slot(type);
    return layout ? layout : acquire_derived(type);
}

void layouts_start(void) {
    predefined_start();
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, forget, &key, NULL);
}

void layouts_stop(void) {
    PMPI_Type_free_keyval(&key);
}
