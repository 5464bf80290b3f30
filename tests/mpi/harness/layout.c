#include "tests/mpi/harness/layout.h"

static int small_divisor(int count) {
    for (int divisor = 7; divisor > 1; divisor--)
        if (count % divisor == 0)
            return divisor;
    return 1;
}

Layout layout_describe(LayoutKind kind, int width, int count) {
    int whole = count > 0 ? count : 1, few = small_divisor(count);
    switch (kind) {
    case LAYOUT_CONTIGUOUS:
        return (Layout){kind, width, whole, .step = 1, .extent = whole};
    case LAYOUT_VECTOR:
        return (Layout){kind, width, whole, .step = 2, .extent = 2L * whole - 1};
    case LAYOUT_PERMUTED:
        return (Layout){kind, width, few, .first = few - 1, .step = -1, .extent = few};
    case LAYOUT_PADDED:
        return (Layout){kind, width, 1, .step = 1, .extent = 3};
    case LAYOUT_ABOVE:
    case LAYOUT_BELOW:
        return (Layout){kind, width, few, kind == LAYOUT_ABOVE ? 37 : -37, 1, .extent = few};
    case LAYOUT_INTERLEAVED:
        return (Layout){kind, width, few, .step = few + 1, .extent = few};
    case LAYOUT_BOTTOM:
        return (Layout){kind, width, few, .step = 1, .extent = few};
    default:
        return (Layout){kind, width, 1, .step = 1, .extent = 1};
    }
}

static MPI_Datatype type_create(const Layout *layout, MPI_Datatype value, MPI_Aint origin) {
    MPI_Aint offsets[8], width = layout->width;
    MPI_Datatype type, fields;
    if (layout->kind == LAYOUT_CONTIGUOUS) {
        MPI_Type_contiguous(layout->group, value, &type);
    } else if (layout->kind == LAYOUT_VECTOR) {
        MPI_Type_vector(layout->group, 1, (int)layout->step, value, &type);
    } else {
        for (int index = 0; index < layout->group; index++)
            offsets[index] = origin + layout_offset(layout, index);
        MPI_Type_create_hindexed_block(layout->group, 1, offsets, value, &type);
    }
    if (layout->kind == LAYOUT_PADDED || layout->kind == LAYOUT_INTERLEAVED) {
        fields = type;
        MPI_Type_create_resized(fields, 0, layout->extent * width, &type);
        MPI_Type_free(&fields);
    }
    MPI_Type_commit(&type);
    return type;
}

static bool is_predefined(const Layout *layout) {
    return layout->kind == LAYOUT_PLAIN || layout->kind == LAYOUT_PACKED;
}

void *layout_commit(Layout *layout, void *origin) {
    MPI_Datatype value = layout->width == 1 ? MPI_BYTE : MPI_UNSIGNED;
    MPI_Aint address = 0;
    if (layout->kind == LAYOUT_BOTTOM)
        MPI_Get_address(origin, &address);
    if (is_predefined(layout))
        layout->type = layout->kind == LAYOUT_PACKED ? MPI_PACKED : value;
    else
        layout->type = type_create(layout, value, address);
    return layout->kind == LAYOUT_BOTTOM ? MPI_BOTTOM : origin;
}

void layout_free(Layout *layout) {
    if (!is_predefined(layout))
        MPI_Type_free(&layout->type);
}

int layout_elements(const Layout *layout, long values) {
    return (int)(layout->kind == LAYOUT_PACKED ? values * layout->width : values / layout->group);
}
