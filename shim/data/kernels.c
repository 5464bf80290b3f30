/* One loop, which the compiler vectorises for each type, operation and instruction set. The build
 * forbids fused multiply-add, so that all processors give the same bits. */
#include "shim/data/kernels.h"

#include "shim/data/vectors.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types. */
#define KERNEL(name, Type, expression)                                                  \
    FOR_EACH_PROCESSOR static void name(void *out, const void *left, const void *right, \
                                        size_t bytes) {                                 \
        typedef Type __attribute__((aligned(1), may_alias)) Loose;                      \
        _Pragma("omp simd") for (size_t i = 0; i < bytes / sizeof(Type); i++) {         \
            Type a = ((const Loose *)left)[i], b = ((const Loose *)right)[i];           \
            ((Loose *)out)[i] = (expression);                                           \
        }                                                                               \
    }

#define ORDERED(name, Type)                 \
    KERNEL(max_##name, Type, a > b ? a : b) \
    KERNEL(min_##name, Type, a < b ? a : b)

#define ARITHMETIC(name, Type)      \
    KERNEL(sum_##name, Type, a + b) \
    KERNEL(prod_##name, Type, (a) * (b))

/* Unsigned arithmetic wraps, and gives the right bits for signed types too. */
#define INTEGER(bits)                                        \
    ORDERED(int##bits, int##bits##_t)                        \
    ORDERED(uint##bits, uint##bits##_t)                      \
    KERNEL(sum_##bits, uint##bits##_t, a + b)                \
    KERNEL(prod_##bits, uint##bits##_t, 1U * a * b)          \
    KERNEL(land_##bits, uint##bits##_t, (a != 0) & (b != 0)) \
    KERNEL(lor_##bits, uint##bits##_t, (a | b) != 0)         \
    KERNEL(lxor_##bits, uint##bits##_t, (a != 0) ^ (b != 0)) \
    KERNEL(band_##bits, uint##bits##_t, (a) & (b))           \
    KERNEL(bor_##bits, uint##bits##_t, a | b)                \
    KERNEL(bxor_##bits, uint##bits##_t, a ^ b)

/* The winner is copied as bytes, so that even the padding of a long double is the same everywhere.
 */
#define LOCATING(name, Pair, beats)                                                               \
    static void name(void *out, const void *left, const void *right, size_t bytes) {              \
        for (size_t i = 0; i < bytes / sizeof(Pair); i++) {                                       \
            const Pair *a = (const Pair *)left + i, *b = (const Pair *)right + i;                 \
            bool wins = a->value beats b->value || (a->value == b->value && a->index < b->index); \
            char winner[sizeof(Pair)];                                                            \
            memcpy((Pair *)out + i, memcpy(winner, wins ? a : b, sizeof winner), sizeof winner);  \
        }                                                                                         \
    }

#define PAIR(name, Value, Index)                        \
    typedef struct __attribute__((packed, may_alias)) { \
        Value value;                                    \
        Index index;                                    \
    } name;                                             \
    LOCATING(maxloc_##name, name, >)                    \
    LOCATING(minloc_##name, name, <)
/* NOLINTEND(bugprone-macro-parentheses) */

INTEGER(8)
INTEGER(16)
INTEGER(32)
INTEGER(64)
ORDERED(float, float)
ORDERED(double, double)
ORDERED(long_double, long double)
ARITHMETIC(float, float)
ARITHMETIC(double, double)
ARITHMETIC(long_double, long double)
ARITHMETIC(float_complex, float _Complex)
ARITHMETIC(double_complex, double _Complex)
ARITHMETIC(long_double_complex, long double _Complex)
PAIR(ShortInt, short, int)
PAIR(IntInt, int, int)
PAIR(LongInt, long, int)
PAIR(FloatInt, float, int)
PAIR(DoubleInt, double, int)
PAIR(LongDoubleInt, long double, int)
PAIR(FloatFloat, float, float)
PAIR(DoubleDouble, double, double)

#define ORDERED_ROW(name) [OPERATOR_MAX] = max_##name, [OPERATOR_MIN] = min_##name
#define ARITHMETIC_ROW(name) [OPERATOR_SUM] = sum_##name, [OPERATOR_PROD] = prod_##name
#define INTEGER_ROW(name, bits)                                                                    \
    ORDERED_ROW(name##bits), ARITHMETIC_ROW(bits),                                                 \
        [OPERATOR_LAND] = land_##bits, [OPERATOR_LOR] = lor_##bits, [OPERATOR_LXOR] = lxor_##bits, \
        [OPERATOR_BAND] = band_##bits, [OPERATOR_BOR] = bor_##bits, [OPERATOR_BXOR] = bxor_##bits
#define PAIR_ROW(name) [OPERATOR_MAXLOC] = maxloc_##name, [OPERATOR_MINLOC] = minloc_##name

Kernel *const KERNELS[ELEMENT_COUNT][OPERATOR_COUNT] = {
    [ELEMENT_INT8] = {INTEGER_ROW(int, 8)},
    [ELEMENT_INT16] = {INTEGER_ROW(int, 16)},
    [ELEMENT_INT32] = {INTEGER_ROW(int, 32)},
    [ELEMENT_INT64] = {INTEGER_ROW(int, 64)},
    [ELEMENT_UINT8] = {INTEGER_ROW(uint, 8)},
    [ELEMENT_UINT16] = {INTEGER_ROW(uint, 16)},
    [ELEMENT_UINT32] = {INTEGER_ROW(uint, 32)},
    [ELEMENT_UINT64] = {INTEGER_ROW(uint, 64)},
    [ELEMENT_FLOAT] = {ORDERED_ROW(float), ARITHMETIC_ROW(float)},
    [ELEMENT_DOUBLE] = {ORDERED_ROW(double), ARITHMETIC_ROW(double)},
    [ELEMENT_LONG_DOUBLE] = {ORDERED_ROW(long_double), ARITHMETIC_ROW(long_double)},
    [ELEMENT_FLOAT_COMPLEX] = {ARITHMETIC_ROW(float_complex)},
    [ELEMENT_DOUBLE_COMPLEX] = {ARITHMETIC_ROW(double_complex)},
    [ELEMENT_LONG_DOUBLE_COMPLEX] = {ARITHMETIC_ROW(long_double_complex)},
    [ELEMENT_SHORT_INT] = {PAIR_ROW(ShortInt)},
    [ELEMENT_INT_INT] = {PAIR_ROW(IntInt)},
    [ELEMENT_LONG_INT] = {PAIR_ROW(LongInt)},
    [ELEMENT_FLOAT_INT] = {PAIR_ROW(FloatInt)},
    [ELEMENT_DOUBLE_INT] = {PAIR_ROW(DoubleInt)},
    [ELEMENT_LONG_DOUBLE_INT] = {PAIR_ROW(LongDoubleInt)},
    [ELEMENT_FLOAT_FLOAT] = {PAIR_ROW(FloatFloat)},
    [ELEMENT_DOUBLE_DOUBLE] = {PAIR_ROW(DoubleDouble)},
};
