#include "shim/route/verify.h"

#include "base/memory.h"
#include "shim/engine/queue.h"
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
    Form form;
    int rank, ranks;
    Op *op; /* of a reduction */
    Number number;
    Blocks result;           /* the library's, packed */
    long double *magnitudes; /* for each number of a reduction, its inputs' summed sizes */
    Blocks actual;           /* where the shim's result will be */
    /* What the library's calls use until they have ended. */
    Blocks input;
    long double *own_magnitudes;
    Op sum;
    const void *arrays[2];
    int calls;
    struct {
        MPI_Datatype type;
        MPI_Op op;
    } carriers[GATES];
    MPI_Request requests[GATES];
};

static int op_key;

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
    int size, found;
    PMPI_Type_size(*type, &size);
    Op *op;
    PMPI_Type_get_attr(*type, op_key, &op, &found);
    Buffer own = buffer_plain(inout, (size_t)*count * size);
    if (own.bytes)
        reducer_fold_pair(&op->reducer, own, own, in, false);
}

static void create_key(void) {
    PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &op_key, NULL);
}

static void run(Expectation *expected, Call copy) {
    copy.request = &expected->requests[expected->calls++];
    call_native(&copy);
}

/* Runs the reduction in the library on elements of `bytes` each, which the shim folds. */
static void run_carried(Expectation *expected, Call copy, Op *op, size_t bytes) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    PMPI_Type_contiguous((int)bytes, MPI_BYTE, &copy.send.type);
    PMPI_Type_commit(&copy.send.type);
    PMPI_Type_set_attr(copy.send.type, op_key, op);
    PMPI_Op_create(fold_packed, op->reducer.commutative, &copy.op);
    expected->carriers[expected->calls].type = copy.receive.type = copy.send.type;
    expected->carriers[expected->calls].op = copy.op;
    /* Open MPI's ring allreduce, which a user may have forced, ignores rank order. */
    bool in_two_steps =
        copy.collective == ALLREDUCE && !op->reducer.commutative && copy.form == FORM_BLOCKING;
    copy.collective = in_two_steps ? REDUCE : copy.collective;
    run(expected, copy);
    copy.collective = BCAST;
    if (in_two_steps)
        call_native(&copy);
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
    long double *own = expected->own_magnitudes = allocate(count, sizeof *own);
    for (size_t i = 0; i < count; i++)
        own[i] = size_at(number, input->base, i);
    expected->magnitudes = allocate(count, sizeof *own);
    copy.send.address = own;
    copy.receive.address = expected->magnitudes;
    op_find(&expected->sum, MPI_SUM, *layout_slot(MPI_LONG_DOUBLE));
    run_carried(expected, copy, &expected->sum,
                expected->op->layout->map.size / number->bytes * sizeof *own);
}

/* A side as counts of bytes, which the library handles whatever the program's types are. The
 * caller frees `counts`. */
static Arguments as_bytes(const Blocks *packed) {
    int number = packed->number, *counts = allocate(2 * (size_t)number, sizeof *counts);
    for (int block = 0; block < number; block++) {
        counts[block] = (int)blocks_at(packed, block).bytes;
        counts[number + block] = (int)packed->offsets[block];
    }
    return (Arguments){
        number ? packed->base : NULL, MPI_BYTE, counts[0], counts, counts + number, NULL};
}

static void run_moving(Expectation *expected, Call copy, bool in_place) {
    const Blocks *input = &expected->input, *result = &expected->result;
    Arguments send = as_bytes(input), receive = as_bytes(result);
    expected->arrays[0] = send.counts;
    expected->arrays[1] = receive.counts;
    if (copy.collective == ALLTOALLW)
        copy.collective = ALLTOALLV;
    if (collective_has(copy.collective, NEIGHBORS) && collective_has(copy.collective, SENDS_EACH))
        copy.collective = NEIGHBOR_ALLTOALLV;
    copy.wide = false;
    copy.send = send;
    copy.receive = copy.collective == BCAST && input->number ? send : receive;
    if (in_place && !input->number)
        copy.send.address = MPI_IN_PLACE;
    if (in_place && !result->number)
        copy.receive.address = MPI_IN_PLACE;
    run(expected, copy);
}

static void run_folding(Expectation *expected, Call copy, Operands *operands) {
    expected->op = &operands->op;
    expected->number = number_of(operands->op.layout->element);
    copy.send.address = expected->input.base;
    copy.receive.address = expected->result.number ? expected->result.base : NULL;
    copy.receive.counts = operands->shares;
    /* An exclusive scan's first rank gets nothing, but some libraries write there anyway. */
    if (collective_has(copy.collective, PREFIX) && !expected->result.number)
        copy.receive.address = expected->arrays[0] = allocate(expected->input.offsets[1], 1);
    if (expected->number.bytes)
        sum_magnitudes(expected, copy, &expected->input);
    if (library_can_fold(&operands->op))
        run(expected, copy);
    else
        run_carried(expected, copy, &operands->op, operands->op.layout->map.size);
}

/* Whether the library's int counts reach, on all ranks. */
static bool fits(const Communicator *state, const Call *call, const Operands *operands) {
    if (collective_has(call->collective, SENDS_EACH | RECEIVES_EACH) &&
        !collective_has(call->collective, LOCAL_SIZES))
        return operands->bytes * state->size <= INT_MAX;
    int does = blocks_total_bytes(&operands->send) <= INT_MAX &&
               blocks_total_bytes(&operands->receive) <= INT_MAX;
    if (collective_has(call->collective, LOCAL_SIZES) && call->form == FORM_BLOCKING)
        library.Allreduce(MPI_IN_PLACE, &does, 1, MPI_INT, MPI_LAND, call->comm);
    else if (collective_has(call->collective, LOCAL_SIZES) && !does)
        job_fail("COLLSHIM_VERIFY cannot check an %s of over 2 GiB",
                 collective_name_in(call->collective, FORM_NONBLOCKING));
    return does;
}

Expectation *verify_begin(const Communicator *state, const Call *call, Operands *operands) {
    bool empty = !operands->bytes && !collective_in(call->collective, SIZELESS);
    /* Some libraries swap the two blocks there, against the standard. */
    bool is_doubtful = operands->neighborhood && operands->neighborhood->has_short_ring;
    if (empty || is_doubtful || !fits(state, call, operands))
        return NULL;
    Expectation *expected = allocate(1, sizeof *expected);
    *expected = (Expectation){call->collective,
                              call->form,
                              state->rank,
                              state->size,
                              .result = packed_copy(&operands->receive),
                              .actual = operands->receive,
                              .input = packed_copy(&operands->send)};
    for (int i = 0; i < GATES; i++) {
        expected->requests[i] = MPI_REQUEST_NULL;
        expected->carriers[i].op = MPI_OP_NULL;
    }
    if (collective_in(call->collective, REDUCE_SCATTERS))
        expected->actual.base = (char *)call->receive.address;
    Call copy = *call;
    copy.form = call->form == FORM_BLOCKING ? FORM_BLOCKING : FORM_NONBLOCKING;
    if (collective_has(call->collective, REDUCES))
        run_folding(expected, copy, operands);
    else
        run_moving(expected, copy, operands->in_place);
    return expected;
}

MPI_Request *verify_requests(Expectation *expected) {
    return expected->requests;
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
        unsure ? "warning" : "verification failed",
        collective_name_in(expected->collective, expected->form), STRATEGIES[choice->strategy].name,
        expected->rank, expected->ranks, job.rank, element,
        unsure ? "; the program's own operation may round differently in another order" : "");
    if (!unsure)
        library.Abort(MPI_COMM_WORLD, 1);
}

static void expectation_free(Expectation *expected) {
    for (int i = 0; i < GATES; i++) {
        if (expected->carriers[i].op == MPI_OP_NULL)
            continue;
        library.Op_free(&expected->carriers[i].op);
        PMPI_Type_free(&expected->carriers[i].type);
    }
    const void *owned[] = {expected->result.offsets, expected->input.offsets, expected->magnitudes,
                           expected->own_magnitudes, expected->arrays[0],     expected->arrays[1]};
    for (int i = 0; i < LENGTH(owned); i++)
        free((void *)owned[i]);
    free(expected);
}

void verify_end(Expectation *expected, const Choice *choice, int error) {
    Blocks actual = packed_copy(&expected->actual);
    size_t bytes = error == MPI_SUCCESS ? blocks_total_bytes(&actual) : 0;
    size_t offset = bytes ? first_difference(expected, actual.base, bytes) : 0;
    const Typemap *map = expected->actual.map;
    if (offset < bytes)
        complain(expected, choice, map ? offset / map->size : offset);
    free((void *)actual.offsets);
    expectation_free(expected);
}
