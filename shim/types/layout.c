#include "shim/types/layout.h"

#include "base/memory.h"
#include "policies/collective.h"

const Layout *predefined_layouts[1 << PREDEFINED_BITS];

enum {
    ARITHMETIC = ONLY(OPERATOR_SUM) | ONLY(OPERATOR_PROD),
    ORDERED = ONLY(OPERATOR_MAX) | ONLY(OPERATOR_MIN),
    LOGICAL = ONLY(OPERATOR_LAND) | ONLY(OPERATOR_LOR) | ONLY(OPERATOR_LXOR),
    BITWISE = ONLY(OPERATOR_BAND) | ONLY(OPERATOR_BOR) | ONLY(OPERATOR_BXOR),
    LOCATED = ONLY(OPERATOR_MAXLOC) | ONLY(OPERATOR_MINLOC),
    MAX_TYPES = 96,
};

/* NULL if this library lacks the type, or knows it under another name too. */
static Layout *add(MPI_Datatype type) {
    static Layout layouts[MAX_TYPES];
    static int count;
    if (type == MPI_DATATYPE_NULL || *layout_slot(type))
        return NULL;
    int size;
    PMPI_Type_size(type, &size);
    Layout *layout = &layouts[count++];
    *layout = (Layout){
        .type = type, .map = typemap_plain(0, size), .predefined = true, .committed = true};
    *layout_slot(type) = layout;
    return layout;
}

/* A family's element follows from the size: `first` has `first_bytes`, and each next one twice as
 * many. Fortran's default kinds depend on how the library was built. */
static void add_family(const MPI_Datatype *types, int count, Element first, size_t first_bytes,
                       int kinds, unsigned operators) {
    for (int i = 0; i < count; i++) {
        Layout *layout = add(types[i]);
        for (int kind = 0; layout && kind < kinds; kind++) {
            if (layout->map.size == first_bytes << kind) {
                layout->element = first + kind;
                layout->operators = operators;
            }
        }
    }
}

#define FAMILY(first, first_bytes, kinds, operators, ...)                                     \
    add_family((MPI_Datatype[]){__VA_ARGS__}, LENGTH(((MPI_Datatype[]){__VA_ARGS__})), first, \
               first_bytes, kinds, operators)

/* A value and an int, as C lays them out. */
static void add_pair(MPI_Datatype type, Element element, size_t value_bytes) {
    Layout *layout = add(type);
    if (!layout)
        return;
    layout->element = element;
    layout->operators = LOCATED;
    MPI_Aint lower, extent;
    PMPI_Type_get_extent(type, &lower, &extent);
    Typemap byte = typemap_plain(0, 1);
    layout->map = typemap_list_start(2, &byte);
    typemap_list_add(&layout->map, 0, value_bytes, NULL);
    typemap_list_add(&layout->map, (ptrdiff_t)GREATER(value_bytes, sizeof(int)), sizeof(int), NULL);
    typemap_list_finish(&layout->map);
    typemap_set_extent(&layout->map, extent);
}

static void add_logical(MPI_Datatype type) {
    Layout *layout = add(type);
    if (!layout)
        return;
    layout->element = ELEMENT_FORTRAN_LOGICAL;
    layout->operators = LOGICAL;
}

static void add_fortran_types(void) {
    FAMILY(ELEMENT_INT8, 1, 4, ARITHMETIC | ORDERED | BITWISE, MPI_INTEGER);
    add_logical(MPI_LOGICAL);
    FAMILY(ELEMENT_FLOAT, 4, 2, ARITHMETIC | ORDERED, MPI_REAL, MPI_DOUBLE_PRECISION);
    FAMILY(ELEMENT_FLOAT_COMPLEX, 8, 2, ARITHMETIC, MPI_COMPLEX, MPI_DOUBLE_COMPLEX);
    FAMILY(ELEMENT_INT_INT, 8, 1, LOCATED, MPI_2INTEGER);
    FAMILY(ELEMENT_FLOAT_FLOAT, 8, 2, LOCATED, MPI_2REAL, MPI_2DOUBLE_PRECISION);
    FAMILY(ELEMENT_UINT8, 1, 1, 0, MPI_CHARACTER);
#ifdef MPI_INTEGER8
    FAMILY(ELEMENT_INT8, 1, 4, ARITHMETIC | ORDERED | BITWISE, MPI_INTEGER1, MPI_INTEGER2,
           MPI_INTEGER4, MPI_INTEGER8);
    FAMILY(ELEMENT_FLOAT, 4, 2, ARITHMETIC | ORDERED, MPI_REAL4, MPI_REAL8);
    FAMILY(ELEMENT_FLOAT_COMPLEX, 8, 2, ARITHMETIC, MPI_COMPLEX8, MPI_COMPLEX16);
#endif
#ifdef MPI_LOGICAL8
    const MPI_Datatype sized[] = {MPI_LOGICAL1, MPI_LOGICAL2, MPI_LOGICAL4, MPI_LOGICAL8};
    for (int i = 0; i < LENGTH(sized); i++)
        add_logical(sized[i]);
#endif
}

void predefined_start(void) {
    const unsigned integer = ARITHMETIC | ORDERED | BITWISE;
    FAMILY(ELEMENT_FLOAT, 4, 2, ARITHMETIC | ORDERED, MPI_DOUBLE, MPI_FLOAT);
    FAMILY(ELEMENT_INT8, 1, 4, integer | LOGICAL, MPI_INT, MPI_LONG, MPI_LONG_LONG, MPI_SHORT,
           MPI_SIGNED_CHAR, MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T);
    FAMILY(ELEMENT_UINT8, 1, 4, integer | LOGICAL, MPI_UNSIGNED, MPI_UNSIGNED_LONG,
           MPI_UNSIGNED_LONG_LONG, MPI_UNSIGNED_SHORT, MPI_UNSIGNED_CHAR, MPI_UINT8_T, MPI_UINT16_T,
           MPI_UINT32_T, MPI_UINT64_T);
    FAMILY(ELEMENT_INT8, 1, 4, integer, MPI_AINT, MPI_OFFSET, MPI_COUNT);
    FAMILY(ELEMENT_UINT8, 1, 4, LOGICAL, MPI_C_BOOL, MPI_CXX_BOOL);
    FAMILY(ELEMENT_UINT8, 1, 1, BITWISE, MPI_BYTE);
    FAMILY(ELEMENT_UINT8, 1, 4, 0, MPI_CHAR, MPI_WCHAR, MPI_PACKED);
    FAMILY(ELEMENT_FLOAT_COMPLEX, 8, 2, ARITHMETIC, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX,
           MPI_CXX_FLOAT_COMPLEX, MPI_CXX_DOUBLE_COMPLEX);
    FAMILY(ELEMENT_LONG_DOUBLE, sizeof(long double), 1, ARITHMETIC | ORDERED, MPI_LONG_DOUBLE);
    FAMILY(ELEMENT_LONG_DOUBLE_COMPLEX, 2 * sizeof(long double), 1, ARITHMETIC,
           MPI_C_LONG_DOUBLE_COMPLEX, MPI_CXX_LONG_DOUBLE_COMPLEX);
    add_pair(MPI_SHORT_INT, ELEMENT_SHORT_INT, sizeof(short));
    add_pair(MPI_2INT, ELEMENT_INT_INT, sizeof(int));
    add_pair(MPI_LONG_INT, ELEMENT_LONG_INT, sizeof(long));
    add_pair(MPI_FLOAT_INT, ELEMENT_FLOAT_INT, sizeof(float));
    add_pair(MPI_DOUBLE_INT, ELEMENT_DOUBLE_INT, sizeof(double));
    add_pair(MPI_LONG_DOUBLE_INT, ELEMENT_LONG_DOUBLE_INT, sizeof(long double));
    add_fortran_types();
}
