// Every predefined operation on every type that it is defined for. The answers come from plain
// arithmetic on wider numbers: the libraries compare some unsigned types as signed and saturate
// short sums, and the values here are chosen to show both.
#include "tests/mpi/harness/harness.h"

#include <complex.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef enum { SIGNED, UNSIGNED, REAL, COMPLEX, TRUTH } Encoding;
typedef enum { SUM, PROD, MAX, MIN, LAND, LOR, LXOR, BAND, BOR, BXOR, MAXLOC, MINLOC } Operation;

typedef struct {
    const char *name;
    MPI_Datatype handle;
    Encoding encoding;
    unsigned operations; // a bit for each
    int index_offset;    // of a pair's second half; 0 for other types
    Encoding index_encoding;
} Type;

// Real values are whole numbers, held in both fields.
typedef struct {
    __int128 whole;
    double complex number;
    int index;
} Value;

enum {
    ARITHMETIC = 1 << SUM | 1 << PROD,
    ORDERED = ARITHMETIC | 1 << MAX | 1 << MIN,
    LOGICAL = 1 << LAND | 1 << LOR | 1 << LXOR,
    BITWISE = 1 << BAND | 1 << BOR | 1 << BXOR,
    INTEGRAL = ORDERED | LOGICAL | BITWISE,
    LOCATING = 1 << MAXLOC | 1 << MINLOC,
};

#define TYPE(handle, encoding, operations) \
    { #handle, handle, encoding, operations, 0, SIGNED }
#define C_INTEGERS(with_sign, without)                      \
    {#with_sign, with_sign, SIGNED, INTEGRAL, 0, SIGNED}, { \
#without, without, UNSIGNED, INTEGRAL, 0, SIGNED    \
    }
#define PAIR(handle, encoding, offset, index) \
    { #handle, handle, encoding, LOCATING, offset, index }

static int value_bytes(const Type *type) {
    int bytes;
    MPI_Type_size(type->handle, &bytes);
    return !type->index_offset ? bytes : type->index_encoding == REAL ? bytes / 2 : bytes - 4;
}

static Value value_create(const Type *type, int bytes, Operation operation, int rank, int index) {
    uint32_t bits = mix(mix(rank, index), operation), other = mix(bits, 1);
    Value value = {.index = (int)(other % 50)};
    if (type->encoding >= REAL || type->index_offset) {
        // Small enough for every sum and product to be exact in any order, and for ties.
        value.whole = type->encoding == TRUTH ? bits % 4 != 0 : (int)(bits % 5) - 2;
        value.number = (double)value.whole + (type->encoding == COMPLEX ? other % 2 : 0) * I;
        if (type->encoding == TRUTH && operation == LOR)
            value.whole = !value.whole;
        return value;
    }
    uint64_t word = (uint64_t)bits << 32 | other;
    int unused = (64 - 8 * bytes) % 64;
    value.whole = type->encoding == SIGNED ? (__int128)((int64_t)word >> unused) : word >> unused;
    if (LOGICAL >> operation & 1 && bits % 4 < (operation == LAND ? 1U : 3U))
        value.whole = 0;
    return value;
}

static Value value_fold(Operation operation, Value left, Value right) {
    uint64_t first = (uint64_t)left.whole, second = (uint64_t)right.whole;
    if (LOCATING >> operation & 1 && left.whole == right.whole)
        return left.index < right.index ? left : right;
    switch (operation) {
    case SUM:
        return (Value){first + second, .number = left.number + right.number};
    case PROD:
        return (Value){(uint64_t)(first * second), .number = left.number * right.number};
    case MAX:
    case MAXLOC:
        return left.whole < right.whole ? right : left;
    case MIN:
    case MINLOC:
        return left.whole < right.whole ? left : right;
    default: {
        const uint64_t results[] = {
            [LAND] = first && second, [LOR] = first || second, [LXOR] = !first != !second,
            [BAND] = first & second,  [BOR] = first | second,  [BXOR] = first ^ second};
        return (Value){.whole = results[operation]};
    }
    }
}

// Writes the number and returns what was there.
static long double real_swap(void *address, int bytes, double number) {
    long double old = bytes == 4   ? *(float *)address
                      : bytes == 8 ? *(double *)address
                                   : *(long double *)address;
    if (bytes == 4)
        *(float *)address = (float)number;
    else if (bytes == 8)
        *(double *)address = number;
    else
        *(long double *)address = number;
    return old;
}

static bool whole_swap(void *address, int bytes, __int128 whole) {
    uint8_t byte = (uint8_t)whole;
    uint16_t half = (uint16_t)whole;
    uint32_t word = (uint32_t)whole;
    uint64_t wide = (uint64_t)whole;
    const void *narrowed = bytes == 1   ? (void *)&byte
                           : bytes == 2 ? (void *)&half
                           : bytes == 4 ? (void *)&word
                                        : (void *)&wide;
    bool same = memcmp(address, narrowed, (size_t)bytes) == 0;
    memcpy(address, narrowed, (size_t)bytes);
    return same;
}

// Writes the value and says whether it was there already. Comparing as numbers leaves out the
// padding of a long double and the sign of a zero.
static bool value_swap(const Type *type, int bytes, char *address, Value value) {
    double real = creal(value.number), imaginary = cimag(value.number);
    bool same;
    if (type->encoding == COMPLEX) {
        same = real_swap(address, bytes / 2, real) == real;
        same &= real_swap(address + bytes / 2, bytes / 2, imaginary) == imaginary;
    } else {
        same = type->encoding == REAL ? real_swap(address, bytes, real) == real
                                      : whole_swap(address, bytes, value.whole);
    }
    address += type->index_offset;
    if (type->index_offset)
        same &= type->index_encoding == REAL ? real_swap(address, bytes, value.index) == value.index
                                             : whole_swap(address, sizeof(int), value.index);
    return same;
}

static void operation_check(const Type *type, Operation operation, int count) {
    const MPI_Op handles[] = {MPI_SUM,  MPI_PROD, MPI_MAX, MPI_MIN,  MPI_LAND,   MPI_LOR,
                              MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MAXLOC, MPI_MINLOC};
    int rank = comm_rank(MPI_COMM_WORLD), size = comm_size(MPI_COMM_WORLD);
    int bytes = value_bytes(type);
    MPI_Aint lower, extent;
    MPI_Type_get_extent(type->handle, &lower, &extent);
    // Starting one element in keeps the buffers off the alignment that vector code would like.
    char *memory = calloc(2 * (size_t)count + 1, (size_t)extent);
    CHECK(memory, "out of memory");
    char *send = memory + extent, *receive = send + count * extent;
    for (int index = 0; index < count; index++)
        value_swap(type, bytes, send + index * extent,
                   value_create(type, bytes, operation, rank, index));
    MPI_Allreduce(send, receive, count, type->handle, handles[operation], MPI_COMM_WORLD);
    for (int index = 0; index < count; index++) {
        Value expected = value_create(type, bytes, operation, 0, index);
        for (int peer = 1; peer < size; peer++)
            expected =
                value_fold(operation, expected, value_create(type, bytes, operation, peer, index));
        CHECK(value_swap(type, bytes, receive + index * extent, expected),
              "operation %d on %d of %s: element %d is wrong", operation, count, type->name, index);
    }
    free(memory);
}

static void types_check(const Type *types, int type_count) {
    const int counts[] = {1, 67, 2311};
    for (const Type *type = types; type < types + type_count; type++)
        for (Operation operation = SUM; operation <= MINLOC; operation++)
            for (int index = 0; index < COUNT_OF(counts); index++)
                if (type->operations >> operation & 1)
                    operation_check(type, operation, counts[index]);
}

TOPIC(c_operations) {
    const Type types[] = {
        C_INTEGERS(MPI_SIGNED_CHAR, MPI_UNSIGNED_CHAR),
        C_INTEGERS(MPI_SHORT, MPI_UNSIGNED_SHORT),
        C_INTEGERS(MPI_INT, MPI_UNSIGNED),
        C_INTEGERS(MPI_LONG, MPI_UNSIGNED_LONG),
        C_INTEGERS(MPI_LONG_LONG, MPI_UNSIGNED_LONG_LONG),
        C_INTEGERS(MPI_INT8_T, MPI_UINT8_T),
        C_INTEGERS(MPI_INT16_T, MPI_UINT16_T),
        C_INTEGERS(MPI_INT32_T, MPI_UINT32_T),
        C_INTEGERS(MPI_INT64_T, MPI_UINT64_T),
        TYPE(MPI_AINT, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_OFFSET, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_COUNT, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_BYTE, UNSIGNED, BITWISE),
        TYPE(MPI_C_BOOL, TRUTH, LOGICAL),
        TYPE(MPI_CXX_BOOL, TRUTH, LOGICAL),
        TYPE(MPI_FLOAT, REAL, ORDERED),
        TYPE(MPI_DOUBLE, REAL, ORDERED),
        TYPE(MPI_LONG_DOUBLE, REAL, ORDERED),
        TYPE(MPI_C_FLOAT_COMPLEX, COMPLEX, ARITHMETIC),
        TYPE(MPI_C_DOUBLE_COMPLEX, COMPLEX, ARITHMETIC),
        TYPE(MPI_C_LONG_DOUBLE_COMPLEX, COMPLEX, ARITHMETIC),
        TYPE(MPI_CXX_FLOAT_COMPLEX, COMPLEX, ARITHMETIC),
        TYPE(MPI_CXX_DOUBLE_COMPLEX, COMPLEX, ARITHMETIC),
        TYPE(MPI_CXX_LONG_DOUBLE_COMPLEX, COMPLEX, ARITHMETIC),
        PAIR(MPI_SHORT_INT, SIGNED, sizeof(int), SIGNED),
        PAIR(MPI_2INT, SIGNED, sizeof(int), SIGNED),
        PAIR(MPI_LONG_INT, SIGNED, sizeof(long), SIGNED),
        PAIR(MPI_FLOAT_INT, REAL, sizeof(float), SIGNED),
        PAIR(MPI_DOUBLE_INT, REAL, sizeof(double), SIGNED),
        PAIR(MPI_LONG_DOUBLE_INT, REAL, sizeof(long double), SIGNED),
    };
    types_check(types, COUNT_OF(types));
}

TOPIC(fortran_operations) {
    MPI_Datatype real_kind, complex_kind, integer_kind;
    MPI_Type_create_f90_real(15, MPI_UNDEFINED, &real_kind);
    MPI_Type_create_f90_complex(6, MPI_UNDEFINED, &complex_kind);
    MPI_Type_create_f90_integer(9, &integer_kind);
    const Type types[] = {
        TYPE(real_kind, REAL, ORDERED),
        TYPE(complex_kind, COMPLEX, ARITHMETIC),
        TYPE(integer_kind, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_INTEGER, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_INTEGER1, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_INTEGER2, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_INTEGER4, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_INTEGER8, SIGNED, ORDERED | BITWISE),
        TYPE(MPI_LOGICAL, TRUTH, LOGICAL),
        TYPE(MPI_REAL, REAL, ORDERED),
        TYPE(MPI_REAL4, REAL, ORDERED),
        TYPE(MPI_REAL8, REAL, ORDERED),
        TYPE(MPI_DOUBLE_PRECISION, REAL, ORDERED),
        TYPE(MPI_COMPLEX, COMPLEX, ARITHMETIC),
        TYPE(MPI_COMPLEX8, COMPLEX, ARITHMETIC),
        TYPE(MPI_COMPLEX16, COMPLEX, ARITHMETIC),
        TYPE(MPI_DOUBLE_COMPLEX, COMPLEX, ARITHMETIC),
        PAIR(MPI_2INTEGER, SIGNED, sizeof(int), SIGNED),
        PAIR(MPI_2REAL, REAL, sizeof(float), REAL),
        PAIR(MPI_2DOUBLE_PRECISION, REAL, sizeof(double), REAL),
    };
    types_check(types, COUNT_OF(types));
}

// MPICH can be told at run time what its Fortran compiler's .TRUE. is, as ifx and nvfortran need.
TOPIC(fortran_true) {
    int *truth = dlsym(RTLD_DEFAULT, "MPIR_fortran_true"), usual = truth ? *truth : 1;
    int word = truth ? -1 : 1, all = 0;
    if (truth)
        *truth = word;
    MPI_Allreduce(&word, &all, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD);
    CHECK(all == word, ".TRUE. came out as %d, not %d", all, word);
    if (truth)
        *truth = usual;
}
