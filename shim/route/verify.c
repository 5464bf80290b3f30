#include "shim/route/verify.h"

#include "base/memory.h"
#include "shim/job/job.h"

#include <float.h>
#include <limits.h>
#include <stdlib.h>

/* A real or complex floating-point type, as numbers that rounding may move. */
typedef struct {
    size_t bytes; /* of one number; 0 for other types */
    int parts;
    long double epsilon, smallest;
} Number;

struct Expectation {
    Collective collective;
    int rank, ranks;
    Op *op; /* of a reduction */
    Number number;
    Blocks result;           /* the library's, packed */
    long double *magnitudes; /* for each number of a reduction, its inputs' summed sizes */
};

static _Thread_local Op *current_op;

/* The caller frees its `offsets`. A receive side is packed too, so that what a call leaves alone is
 * found as it was. */
static Blocks packed_copy(const Blocks *blocks) {
    size_t table = ((size_t)blocks->number + 2) / 2 * 2 * sizeof(size_t);
    size_t *offsets = allocate(table + blocks_total_bytes(blocks), 1);
    char *packed = (char *)offsets + table;
    for (int block = 0; block < blocks->number; block++) {
        Buffer buffer = blocks_at(blocks, block);
        buffer_read(&buffer, 0, buffer.bytes, packed + offsets[block]);
        offsets[block + 1] = offsets[block] + buffer.bytes;
    }
    return blocks_between(packed, offsets, blocks->number);
}

static Number number_of(Element element) {
    static const Number reals[] = {{sizeof(float), 1, FLT_EPSILON, FLT_MIN},
                                   {sizeof(double), 1, DBL_EPSILON, DBL_MIN},
                                   {sizeof(long double), 1, LDBL_EPSILON, LDBL_MIN}};
    if (element < ELEMENT_FLOAT || element > ELEMENT_LONG_DOUBLE_COMPLEX)
        return (Number){0};
    Number number = reals[(element - ELEMENT_FLOAT) % LENGTH(reals)];
    number.parts += element >= ELEMENT_FLOAT_COMPLEX;
    return number;
}

static long double number_at(const Number *number, const char *data, size_t index) {
    union {
        float single;
        double twice;
        long double extended;
    } value = {0};
    memcpy(&value, data + index * number->bytes, number->bytes);
    return number->bytes == sizeof(float)    ? value.single
           : number->bytes == sizeof(double) ? value.twice
                                             : value.extended;
}

/* The size of the real or complex value that a number is part of. */
static long double size_at(const Number *number, const char *data, size_t index) {
    long double size = 0;
    for (int part = 0; part < number->parts; part++)
        size += __builtin_fabsl(number_at(number, data, index - index % number->parts + part));
    return size;
}

static void fold_packed(void *in, void *inout, int *count, MPI_Datatype *type) {
    int size;
    PMPI_Type_size(*type, &size);
    Buffer own = buffer_plain(inout, (size_t)*count * size);
    if (own.bytes)
        reducer_fold_pair(&current_op->reducer, own, own, in, false);
}

/* Runs the reduction in the library on elements of `bytes` each, which the shim folds. */
static void run_carried(Call copy, Op *op, size_t bytes) {
    current_op = op;
    PMPI_Type_contiguous((int)bytes, MPI_BYTE, &copy.send.type);
    PMPI_Type_commit(&copy.send.type);
    PMPI_Op_create(fold_packed, op->reducer.commutative, &copy.op);
    copy.receive.type = copy.send.type;
    /* Open MPI's ring allreduce, which a user may have forced, ignores rank order. */
    bool in_two_steps = copy.collective == ALLREDUCE && !op->reducer.commutative;
    copy.collective = in_two_steps ? REDUCE : copy.collective;
    call_native(&copy);
    copy.collective = BCAST;
    if (in_two_steps)
        call_native(&copy);
    library.Op_free(&copy.op);
    PMPI_Type_free(&copy.send.type);
}

/* Some of the libraries' kernels are faulty, and they would need pairs and users' types unpacked.
 * In those cases they only carry the data, and the shim folds. */
static bool library_can_fold(const Op *op) {
    return op->reducer.kernel && op->kind < OPERATOR_MAXLOC && !op_is_faulty_in_libraries(op);
}

/* Rounding moves a sum by a fraction of its terms' sizes, however small the sum itself is. */
static void sum_magnitudes(Expectation *expected, Call copy, const Blocks *input) {
    const Number *number = &expected->number;
    size_t count = input->offsets[1] / number->bytes;
    long double *own = allocate(count, sizeof *own);
    for (size_t i = 0; i < count; i++)
        own[i] = size_at(number, input->base, i);
    expected->magnitudes = allocate(count, sizeof *own);
    copy.send.address = own;
    copy.receive.address = expected->magnitudes;
    Op sum;
    op_find(&sum, MPI_SUM, *layout_slot(MPI_LONG_DOUBLE));
    run_carried(copy, &sum, expected->op->layout->map.size / number->bytes * sizeof *own);
    free(own);
}

/* A side as counts of bytes, which the library handles whatever the program's types are. The
 * caller frees `counts`. */
static Arguments as_bytes(const Blocks *packed) {
    int number = packed->number, *counts = allocate(2 * (size_t)number, sizeof *counts);
    for (int block = 0; block < number; block++) {
        counts[block] = (int)blocks_at(packed, block).bytes;
        counts[number + block] = (int)packed->offsets[block];
    }
    return (Arguments){number ? packed->base : NULL, MPI_BYTE, counts[0], counts, counts + number};
}

static void run_moving(Call *copy, const Blocks *input, const Blocks *result, bool in_place) {
    Arguments send = as_bytes(input), receive = as_bytes(result);
    copy->wide = false;
    copy->send = send;
    copy->receive = copy->collective == BCAST && input->number ? send : receive;
    if (in_place && !input->number)
        copy->send.address = MPI_IN_PLACE;
    if (in_place && !result->number)
        copy->receive.address = MPI_IN_PLACE;
    call_native(copy);
    free((void *)send.counts);
    free((void *)receive.counts);
}

Expectation *verify_begin(const Communicator *state, const Call *call, Operands *operands) {
    Blocks input = operands->send, result = operands->receive;
    int fits = blocks_total_bytes(&input) <= INT_MAX && blocks_total_bytes(&result) <= INT_MAX;
    if (collective_in(call->collective, SIZELESS | GATHERS | SCATTERS))
        library.Allreduce(MPI_IN_PLACE, &fits, 1, MPI_INT, MPI_LAND, call->comm);
    bool empty = !operands->bytes && !collective_in(call->collective, SIZELESS);
    if (!fits || empty)
        return NULL;
    input = packed_copy(&input);
    result = packed_copy(&result);
    Expectation *expected = allocate(1, sizeof *expected);
    *expected = (Expectation){call->collective, state->rank, state->size, .result = result};
    Call copy = *call;
    if (collective_in(call->collective, REDUCTIONS)) {
        expected->op = &operands->op;
        expected->number = number_of(operands->op.layout->element);
        copy.send.address = input.base;
        copy.receive.address = result.number ? result.base : NULL;
        if (expected->number.bytes)
            sum_magnitudes(expected, copy, &input);
        if (library_can_fold(&operands->op))
            call_native(&copy);
        else
            run_carried(copy, &operands->op, operands->op.layout->map.size);
    } else {
        run_moving(&copy, &input, &result, operands->in_place);
    }
    free((void *)input.offsets);
    return expected;
}

static bool within_rounding(const Expectation *expected, const char *actual, size_t index) {
    const Number *number = &expected->number;
    const char *wanted = expected->result.base;
    Operator operation = expected->op->kind;
    long double size = size_at(number, wanted, index), inputs = expected->magnitudes[index];
    long double error =
        __builtin_fabsl(number_at(number, actual, index) - number_at(number, wanted, index));
    /* What becomes of infinities and NaNs depends on the order, too. */
    if (error == 0 || !__builtin_isfinite(inputs) || !__builtin_isfinite(size))
        return true;
    if (operation == OPERATOR_MAX || operation == OPERATOR_MIN)
        return false;
    long double scale = operation == OPERATOR_PROD ? size : GREATER(size, inputs);
    return error <= 4 * expected->ranks * (number->epsilon * scale + number->smallest);
}

/* The offset of the first byte of the result that is wrong, or `bytes`. */
static size_t first_difference(const Expectation *expected, const char *actual, size_t bytes) {
    size_t offset = 0;
    if (memcmp(actual, expected->result.base, bytes) == 0)
        return bytes;
    while (offset < bytes && (actual[offset] == expected->result.base[offset] ||
                              (expected->magnitudes &&
                               within_rounding(expected, actual, offset / expected->number.bytes))))
        offset++;
    return offset;
}

static void complain(const Expectation *expected, const Choice *choice, size_t element) {
    /* Nothing says how far a user's operation on floating-point values may round. */
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const Op *op = expected->op;
    bool unsure = op && !op->reducer.kernel &&
                  (op->layout->element == ELEMENT_OTHER || op->layout->element >= ELEMENT_FLOAT);
    if (unsure && atomic_flag_test_and_set(&warned))
        return;
    fprintf(
        stderr,
        "collshim: %s: %s by %s differs from the MPI library's on rank %d of %d (world rank %d), "
        "first at element %zu%s\n",
        unsure ? "warning" : "verification failed", collective_name(expected->collective),
        STRATEGIES[choice->strategy].name, expected->rank, expected->ranks, job.rank, element,
        unsure ? "; the program's own operation may round differently in another order" : "");
    if (!unsure)
        library.Abort(MPI_COMM_WORLD, 1);
}

void verify_end(Expectation *expected, const Blocks *result, const Choice *choice, int error) {
    Blocks actual = packed_copy(result);
    size_t bytes = error == MPI_SUCCESS ? blocks_total_bytes(&actual) : 0;
    size_t offset = bytes ? first_difference(expected, actual.base, bytes) : 0;
    if (offset < bytes)
        complain(expected, choice, offset / result->map->size);
    free((void *)actual.offsets);
    free((void *)expected->result.offsets);
    free(expected->magnitudes);
    free(expected);
}
