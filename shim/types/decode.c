#include "shim/types/decode.h"

#include "base/memory.h"

#include <stdlib.h>

/* How a derived type was made, in the words of MPI_Type_get_contents. */
typedef struct {
    int combiner;
    MPI_Count integer_count, address_count, large_count, type_count;
    int *integers;
    MPI_Aint *addresses;
    MPI_Count *large;
    MPI_Datatype *types;
} Recipe;

/* The kind of the values found so far. */
typedef struct {
    bool found;
    Element element;
} Content;

static Typemap decode(MPI_Datatype type, Content *content);

static Recipe recipe_sizes(MPI_Datatype type) {
    Recipe recipe = {0};
#if MPI_VERSION >= 4
    PMPI_Type_get_envelope_c(type, &recipe.integer_count, &recipe.address_count,
                             &recipe.large_count, &recipe.type_count, &recipe.combiner);
#else
    int integers, addresses, types;
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &recipe.combiner);
    recipe.integer_count = integers;
    recipe.address_count = addresses;
    recipe.type_count = types;
#endif
    return recipe;
}

static bool is_basic(int combiner) {
    return combiner == MPI_COMBINER_NAMED || combiner == MPI_COMBINER_F90_REAL ||
           combiner == MPI_COMBINER_F90_COMPLEX || combiner == MPI_COMBINER_F90_INTEGER;
}

static void recipe_read(Recipe *recipe, MPI_Datatype type) {
    MPI_Count words = recipe->large_count + recipe->address_count + recipe->type_count;
    recipe->large = reallocate(NULL, words + recipe->integer_count / 2 + 1, sizeof(MPI_Count));
    recipe->addresses = (MPI_Aint *)(recipe->large + recipe->large_count);
    recipe->types = (MPI_Datatype *)(recipe->addresses + recipe->address_count);
    recipe->integers = (int *)(recipe->types + recipe->type_count);
#if MPI_VERSION >= 4
    PMPI_Type_get_contents_c(type, recipe->integer_count, recipe->address_count,
                             recipe->large_count, recipe->type_count, recipe->integers,
                             recipe->addresses, recipe->large, recipe->types);
#else
    PMPI_Type_get_contents(type, (int)recipe->integer_count, (int)recipe->address_count,
                           (int)recipe->type_count, recipe->integers, recipe->addresses,
                           recipe->types);
#endif
}

static void recipe_free(Recipe *recipe) {
    for (MPI_Datatype *type = recipe->types; type < recipe->types + recipe->type_count; type++)
        if (!*layout_slot(*type) && !is_basic(recipe_sizes(*type).combiner))
            PMPI_Type_free(type);
    free(recipe->large);
}

/* The constructor's numbers in the order of its arguments, whichever array holds them. */
static MPI_Count number(const Recipe *recipe, MPI_Count index) {
    if (!recipe->large_count)
        return index < recipe->integer_count ? recipe->integers[index]
                                             : recipe->addresses[index - recipe->integer_count];
    int before = recipe->combiner == MPI_COMBINER_DARRAY ? 3 : 0;
    before += recipe->combiner == MPI_COMBINER_SUBARRAY;
    if (index < before)
        return recipe->integers[index];
    if (index < before + recipe->large_count)
        return recipe->large[index - before];
    return recipe->integers[index - recipe->large_count];
}

/* The indexed types and structs: a list of blocks, each with a length and a place. */
static Typemap decode_list(const Recipe *recipe, const Typemap *common, Content *content) {
    int kind = recipe->combiner;
    bool one_length = kind == MPI_COMBINER_INDEXED_BLOCK || kind == MPI_COMBINER_HINDEXED_BLOCK;
    bool in_elements = kind == MPI_COMBINER_INDEXED_BLOCK || kind == MPI_COMBINER_INDEXED;
    MPI_Count count = number(recipe, 0), places = 1 + (one_length ? 1 : count);
    ptrdiff_t unit = common && in_elements ? common->extent : 1;
    Typemap list = typemap_list_start(count, common);
    for (MPI_Count i = 0; i < count; i++) {
        Typemap own = common ? *common : decode(recipe->types[i], content);
        typemap_list_add(&list, number(recipe, places + i) * unit,
                         number(recipe, one_length ? 1 : 1 + i), common ? NULL : &own);
    }
    typemap_list_finish(&list);
    return list;
}

static Typemap decode_subarray(const Recipe *recipe, Typemap map) {
    MPI_Count axes = number(recipe, 0);
    bool last_is_fastest = number(recipe, 1 + 3 * axes) == MPI_ORDER_C;
    for (MPI_Count i = 0; i < axes; i++) {
        MPI_Count size = 1 + (last_is_fastest ? axes - 1 - i : i);
        ptrdiff_t step = map.extent;
        map = typemap_strided(map, 1, number(recipe, size + axes),
                              number(recipe, size + 2 * axes) * step, 0);
        typemap_set_extent(&map, number(recipe, size) * step);
    }
    return map;
}

/* Along each axis, blocks of some length are dealt out to a row of processes in turn. */
static Typemap decode_darray(const Recipe *recipe, Typemap map) {
    MPI_Count axes = number(recipe, 2), grid = 3 + 3 * axes;
    bool last_is_fastest = number(recipe, grid + axes) == MPI_ORDER_C;
    for (MPI_Count i = 0; i < axes; i++) {
        MPI_Count axis = last_is_fastest ? axes - 1 - i : i, size = number(recipe, 3 + axis);
        MPI_Count way = number(recipe, 3 + axes + axis),
                  length = number(recipe, 3 + 2 * axes + axis);
        MPI_Count processes = number(recipe, grid + axis), process = number(recipe, 1);
        for (MPI_Count later = axis + 1; later < axes; later++)
            process /= number(recipe, grid + later);
        if (way == MPI_DISTRIBUTE_NONE || length == MPI_DISTRIBUTE_DFLT_DARG)
            length = way == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + processes - 1) / processes;
        ptrdiff_t step = map.extent;
        map = typemap_list_start(size / (length * processes) + 1, &map);
        for (MPI_Count at = process % processes * length; at < size; at += processes * length)
            typemap_list_add(&map, at * step, LESSER(length, size - at), NULL);
        typemap_list_finish(&map);
        typemap_set_extent(&map, size * step);
    }
    return map;
}

/* For a type that does not say how it was made: packs an element in which each byte holds its own
 * offset, a digit at a time. */
static Typemap decode_by_packing(MPI_Datatype type, size_t size) {
    MPI_Aint lower, span;
    PMPI_Type_get_true_extent(type, &lower, &span);
    unsigned char *element = allocate(span, 1), *packed = allocate(size, 1);
    ptrdiff_t *offsets = allocate(size, sizeof *offsets);
    for (int shift = 0; (span - 1) >> shift; shift += 8) {
        for (MPI_Aint offset = 0; offset < span; offset++)
            element[offset] = offset >> shift;
        int position = 0;
        PMPI_Pack(address_plus(element, -lower), 1, type, packed, (int)size, &position,
                  MPI_COMM_SELF);
        for (size_t i = 0; i < size; i++)
            offsets[i] |= (ptrdiff_t)packed[i] << shift;
    }
    Typemap byte = typemap_plain(0, 1), list = typemap_list_start(size, &byte);
    for (size_t i = 0; i < size; i++)
        typemap_list_add(&list, lower + offsets[i], 1, NULL);
    typemap_list_finish(&list);
    free(element);
    free(packed);
    free(offsets);
    return list;
}

static bool follow(const Recipe *recipe, Content *content, Typemap *map) {
    if (recipe->combiner == MPI_COMBINER_STRUCT) {
        *map = decode_list(recipe, NULL, content);
        return true;
    }
    Typemap inner = decode(recipe->types[0], content);
    switch (recipe->combiner) {
    case MPI_COMBINER_DUP:
    case MPI_COMBINER_RESIZED:
        *map = inner;
        return true;
    case MPI_COMBINER_CONTIGUOUS:
        *map = typemap_strided(inner, 1, number(recipe, 0), 0, 0);
        return true;
    case MPI_COMBINER_VECTOR:
    case MPI_COMBINER_HVECTOR:
        *map = typemap_strided(inner, number(recipe, 0), number(recipe, 1), 0,
                               number(recipe, 2) *
                                   (recipe->combiner == MPI_COMBINER_VECTOR ? inner.extent : 1));
        return true;
    case MPI_COMBINER_SUBARRAY:
        *map = decode_subarray(recipe, inner);
        return true;
    case MPI_COMBINER_DARRAY:
        *map = decode_darray(recipe, inner);
        return true;
    case MPI_COMBINER_INDEXED:
    case MPI_COMBINER_HINDEXED:
    case MPI_COMBINER_INDEXED_BLOCK:
    case MPI_COMBINER_HINDEXED_BLOCK:
        *map = decode_list(recipe, &inner, content);
        return true;
    default:
        typemap_free(&inner);
        return false;
    }
}

static void content_add(Content *content, Element element) {
    bool is_mixed = content->found && content->element != element;
    *content = (Content){true, is_mixed ? ELEMENT_OTHER : element};
}

/* MPI_Type_create_f90_real and its like stand for the named type of their size. */
static const Layout *named_alike(int combiner, size_t size) {
    int family = MPI_TYPECLASS_INTEGER;
    if (combiner != MPI_COMBINER_F90_INTEGER)
        family = combiner == MPI_COMBINER_F90_REAL ? MPI_TYPECLASS_REAL : MPI_TYPECLASS_COMPLEX;
    MPI_Datatype named;
    if (!is_basic(combiner) || combiner == MPI_COMBINER_NAMED ||
        size > (family == MPI_TYPECLASS_COMPLEX ? 16U : 8U) ||
        PMPI_Type_match_size(family, (int)size, &named) != MPI_SUCCESS)
        return NULL;
    return *layout_slot(named);
}

/* Open MPI throws a type's recipe away before it calls the type's delete callbacks, and then ends
 * the job if it is asked for it. Its own function only says so. */
#if defined(OPEN_MPI) && OMPI_MAJOR_VERSION <= 5
__attribute__((weak)) int ompi_datatype_get_args(MPI_Datatype, int, int *, int *, int *, MPI_Aint *,
                                                 int *, MPI_Datatype *, int *);

static bool is_dying(MPI_Datatype type) {
    int unused;
    return ompi_datatype_get_args && ompi_datatype_get_args(type, 0, &unused, NULL, &unused, NULL,
                                                            &unused, NULL, &unused) != MPI_SUCCESS;
}
#else
static bool is_dying(MPI_Datatype type) {
    (void)type;
    return false;
}
#endif

static void describe(Layout *layout, Content *content) {
    MPI_Count size;
    MPI_Aint lower, extent;
    PMPI_Type_size_x(layout->type, &size);
    PMPI_Type_get_extent(layout->type, &lower, &extent);
    Recipe recipe = {.combiner = MPI_COMBINER_NAMED};
    if (!layout->dying)
        recipe = recipe_sizes(layout->type);
    bool followed = false;
    if (size && !is_basic(recipe.combiner)) {
        recipe_read(&recipe, layout->type);
        followed = follow(&recipe, content, &layout->map);
        recipe_free(&recipe);
    }
    if (!followed) {
        const Layout *named = named_alike(recipe.combiner, size);
        bool is_plain = !size || (is_basic(recipe.combiner) && !layout->dying && size == extent);
        layout->map = is_plain ? typemap_plain(0, size) : decode_by_packing(layout->type, size);
        layout->operators = named ? named->operators : 0;
        content_add(content, named ? named->element : ELEMENT_OTHER);
    }
    typemap_set_extent(&layout->map, extent);
}

static Typemap decode(MPI_Datatype type, Content *content) {
    const Layout *known = *layout_slot(type);
    if (known) {
        content_add(content, known->element);
        return typemap_copy(&known->map);
    }
    Layout part = {.type = type};
    describe(&part, content);
    return part.map;
}

void layout_decode(Layout *layout) {
    Content content = {0};
    layout->dying = is_dying(layout->type);
    describe(layout, &content);
    layout->element = content.element;
}
