#include "shim/data/layout.h"

#include "base/memory.h"
#include "shim/job.h"

#include <stdatomic.h>
#include <string.h>

enum { MAX_PARTS = 64, MAX_NESTING = 8, RECENT_BITS = 3 };

/* How a derived type was made, in the words of MPI_Type_get_contents. */
typedef struct {
    int combiner;
    int integers[2 * MAX_PARTS + 2];
    MPI_Aint addresses[MAX_PARTS];
    MPI_Datatype types[MAX_PARTS];
} Recipe;

/* A delete callback may use a type that Open MPI has already half taken apart. It is then neither
 * decoded nor remembered. */
static _Thread_local int frees_under_way;

static void describe(MPI_Datatype type, Layout *layout, int nesting);

/* Returns the combiner, and in `counts` the lengths of the recipe's three arrays. */
static int envelope(MPI_Datatype type, MPI_Count counts[3]) {
    int combiner;
#if MPI_VERSION >= 4
    MPI_Count large;
    PMPI_Type_get_envelope_c(type, &counts[0], &counts[1], &large, &counts[2], &combiner);
    counts[0] = large ? INT32_MAX : counts[0];
#else
    int small[3];
    PMPI_Type_get_envelope(type, &small[0], &small[1], &small[2], &combiner);
    for (int i = 0; i < 3; i++)
        counts[i] = small[i];
#endif
    return combiner;
}

static bool is_basic(int combiner) {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

static bool append(Layout *layout, Run run) {
    Run *last = &layout->run[layout->runs ? layout->runs - 1 : 0];
    if (layout->runs && last->repeat == 1 && run.repeat == 1 &&
        last->offset + (MPI_Aint)last->bytes == run.offset) {
        last->bytes += run.bytes;
        return true;
    }
    if (layout->runs == LAYOUT_MAX_RUNS)
        return false;
    layout->run[layout->runs++] = run;
    return true;
}

/* Appends `count` copies of a part's runs, which start at `offset` and lie `stride` apart. */
static bool append_copies(Layout *layout, const Layout *part, size_t count, MPI_Aint offset,
                          MPI_Aint stride) {
    if (part->opaque)
        return false;
    if (count == 0 || part->runs == 0)
        return true;
    Run run = part->run[0];
    run.offset += offset;
    if (part->runs == 1 && run.repeat == 1 && (count == 1 || stride == (MPI_Aint)run.bytes))
        return append(layout, (Run){.offset = run.offset, .bytes = run.bytes * count, .repeat = 1});
    if (part->runs == 1 && (run.repeat == 1 || run.stride * (MPI_Aint)run.repeat == stride)) {
        run.stride = run.repeat == 1 ? stride : run.stride;
        run.repeat *= count;
        return append(layout, run);
    }
    for (size_t copy = 0; copy < count; copy++) {
        for (int i = 0; i < part->runs; i++) {
            run = part->run[i];
            run.offset += offset + (MPI_Aint)copy * stride;
            if (!append(layout, run))
                return false;
        }
    }
    return true;
}

/* Replaces a part by `count` copies of itself. */
static bool repeat(Layout *part, size_t count, MPI_Aint stride) {
    Layout whole;
    whole.runs = 0;
    if (!append_copies(&whole, part, count, 0, stride))
        return false;
    part->runs = whole.runs;
    memcpy(part->run, whole.run, whole.runs * sizeof(Run));
    return true;
}

static bool append_subarray(Layout *layout, Layout *part, const int *integers) {
    int axes = integers[0];
    const int *sizes = integers + 1, *lengths = sizes + axes, *starts = lengths + axes;
    MPI_Aint stride = part->extent, offset = 0;
    for (int i = 0; i < axes; i++) {
        int axis = starts[axes] == MPI_ORDER_C ? axes - 1 - i : i;
        if (!repeat(part, lengths[axis], stride))
            return false;
        offset += starts[axis] * stride;
        stride *= sizes[axis];
    }
    return append_copies(layout, part, 1, offset, 0);
}

/* The indexed types and structs: a list of blocks, each with a length and a place. */
static bool append_blocks(Layout *layout, const Recipe *recipe, Layout *part, int nesting) {
    int kind = recipe->combiner, count = recipe->integers[0];
    bool one_length = kind == MPI_COMBINER_INDEXED_BLOCK || kind == MPI_COMBINER_HINDEXED_BLOCK;
    bool in_elements = kind == MPI_COMBINER_INDEXED_BLOCK || kind == MPI_COMBINER_INDEXED;
    const int *lengths = recipe->integers + 1, *places = lengths + (one_length ? 1 : count);
    for (int i = 0; i < count; i++) {
        if (kind == MPI_COMBINER_STRUCT && i > 0)
            describe(recipe->types[i], part, nesting + 1);
        if (part->element != layout->element)
            layout->element = ELEMENT_OTHER;
        if (!append_copies(layout, part, lengths[one_length ? 0 : i],
                           in_elements ? places[i] * part->extent : recipe->addresses[i],
                           part->extent))
            return false;
    }
    return true;
}

static bool follow(const Recipe *recipe, Layout *layout, int nesting) {
    const int *integers = recipe->integers;
    Layout part;
    describe(recipe->types[0], &part, nesting + 1);
    layout->element = part.element;
    switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        return append_copies(layout, &part, 1, 0, 0);
    case MPI_COMBINER_CONTIGUOUS:
        return append_copies(layout, &part, integers[0], 0, part.extent);
    case MPI_COMBINER_VECTOR:
        return repeat(&part, integers[1], part.extent) &&
               append_copies(layout, &part, integers[0], 0, integers[2] * part.extent);
    case MPI_COMBINER_HVECTOR:
        return repeat(&part, integers[1], part.extent) &&
               append_copies(layout, &part, integers[0], 0, recipe->addresses[0]);
    case MPI_COMBINER_SUBARRAY:
        return append_subarray(layout, &part, integers);
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
    case MPI_COMBINER_STRUCT:
        return append_blocks(layout, recipe, &part, nesting);
    default:
        return false;
    }
}

/* MPI_Type_create_f90_real and its like stand for the named type of their size. */
static void adopt_kind(Layout *layout, int combiner) {
    int family = combiner == MPI_COMBINER_F90_REAL      ? MPI_TYPECLASS_REAL
                 : combiner == MPI_COMBINER_F90_COMPLEX ? MPI_TYPECLASS_COMPLEX
                                                        : MPI_TYPECLASS_INTEGER;
    MPI_Datatype named;
    if (combiner == MPI_COMBINER_NAMED ||
        layout->size > (family == MPI_TYPECLASS_COMPLEX ? 16U : 8U) ||
        PMPI_Type_match_size(family, (int)layout->size, &named) != MPI_SUCCESS ||
        !*layout_slot(named))
        return;
    layout->element = (*layout_slot(named))->element;
    layout->operations = (*layout_slot(named))->operations;
}

static bool find_runs(MPI_Datatype type, Layout *layout, int nesting) {
    Recipe recipe;
    MPI_Count counts[3];
    recipe.combiner = envelope(type, counts);
    if (is_basic(recipe.combiner)) {
        adopt_kind(layout, recipe.combiner);
        return layout->extent == (MPI_Aint)layout->size &&
               append(layout, (Run){.bytes = layout->size, .repeat = 1});
    }
    if (nesting == MAX_NESTING || counts[0] > 2 * MAX_PARTS + 2 || counts[1] > MAX_PARTS ||
        counts[2] > MAX_PARTS || counts[2] < 1)
        return false;
    PMPI_Type_get_contents(type, (int)counts[0], (int)counts[1], (int)counts[2], recipe.integers,
                           recipe.addresses, recipe.types);
    bool found = follow(&recipe, layout, nesting);
    for (MPI_Count i = 0, parts = counts[2]; i < parts; i++)
        if (!*layout_slot(recipe.types[i]) && !is_basic(envelope(recipe.types[i], counts)))
            library.Type_free(&recipe.types[i]);
    return found;
}

static const Layout *copy_layout(Layout *to, const Layout *from) {
    return memcpy(to, from, offsetof(Layout, run) + GREATER(from->runs, 1) * sizeof(Run));
}

static void describe(MPI_Datatype type, Layout *layout, int nesting) {
    const Layout *known = *layout_slot(type);
    if (known) {
        copy_layout(layout, known);
        return;
    }
    MPI_Count size;
    MPI_Aint lower;
    memset(layout, 0, offsetof(Layout, run[1]));
    PMPI_Type_size_x(type, &size);
    PMPI_Type_get_extent(type, &lower, &layout->extent);
    layout->type = type;
    layout->size = size;
    layout->opaque = size > 0 && (frees_under_way || !find_runs(type, layout, nesting));
    layout->solid = size == 0 || (!layout->opaque && layout->runs == 1 && layout->run->repeat == 1);
    layout->dense = layout->solid && layout->extent == size;
    if (layout->opaque)
        layout->element = ELEMENT_OTHER;
}

/* Counts the types freed, from 1. The handle of one may be any other type's from then on. */
static _Atomic uint64_t era = 1;

int layout_free_type(MPI_Datatype *type) {
    atomic_fetch_add_explicit(&era, 1, memory_order_acq_rel);
    frees_under_way++;
    int result = library.Type_free(type);
    frees_under_way--;
    return result;
}

const Layout *layout_decode(MPI_Datatype type, Layout *room) {
    static _Thread_local struct {
        uint64_t era;
        Layout layout;
    } recent[1 << RECENT_BITS];
    uint64_t now = atomic_load_explicit(&era, memory_order_acquire);
    size_t slot = HANDLE_HASH(type, RECENT_BITS);
    if (recent[slot].era == now && recent[slot].layout.type == type)
        return copy_layout(room, &recent[slot].layout);

    /* Packing nothing is the only way to ask whether a type is committed. */
    char nothing = 0;
    int position = 0;
    if (type == MPI_DATATYPE_NULL || type == (MPI_Datatype)0 ||
        PMPI_Pack(&nothing, 0, type, &nothing, 1, &position, job.comm) != MPI_SUCCESS)
        return NULL;
    describe(type, room, 0);
    recent[slot].era = frees_under_way ? 0 : now;
    copy_layout(&recent[slot].layout, room);
    return room;
}
