#include "shim/route/trial.h"

#include "base/hash.h"
#include "shim/call/messages.h"
#include "shim/route/budget.h"
#include "shim/route/detour.h"
#include "shim/route/perform.h"
#include "shim/route/shortcut.h"

enum { MOST_SAVED_BYTES = 8 << 20, MOST_REPEATS = 16, NETWORK_REPEATS = 4 };

static const double SHORT_CALL_SECONDS = 1e-3, REHEARSAL_SECONDS = 4e-3;
/* Less than this is too short for the clock, and for how closely the ranks start together; or,
 * where they take turns on processors or a network lies between them, less than the second. */
static const double BATCH_SECONDS = 10e-6, NOISY_BATCH_SECONDS = 400e-6;

/* All that the call may write to. */
static const Blocks *written_by(const Operands *operands) {
    bool is_whole = operands->in_place && collective_has(operands->collective, REDUCES);
    return is_whole ? &operands->send : &operands->receive;
}

/* Over all ranks these add up to 0, if each message is as long as its receiver expects. */
static uint64_t weigh_message(int source, int target, size_t bytes) {
    return hash_add(hash_add(source, 0), target) * bytes;
}

/* Open MPI cuts these by elements, and hangs or crashes where the ranks' types differ in size. */
static uint64_t element_that_must_match(const Operands *operands) {
    if (!collective_in(operands->collective, ONLY(BCAST) | ALLGATHERS))
        return 0;
    return (operands->receive.number ? &operands->receive : &operands->send)->map->size;
}

/* A rank with nothing to move may skip a call that has no common size, and so meet the others in a
 * later one. Then some message is on its way, or this call's do not match. */
bool trial_open(Trial *trial) {
    enum { TOO_LONG, BYTES, MISMATCH, IN_FLIGHT, SIZES, SQUARES, SUMS };
    const Operands *operands = trial->operands;
    size_t written = blocks_total_bytes(written_by(operands));
    uint64_t sums[SUMS] = {written > MOST_SAVED_BYTES, operands->bytes};
    if (collective_has(operands->collective, LOCAL_SIZES)) {
        sums[BYTES] = written;
        sums[MISMATCH] =
            operands_balance(operands, trial->state->rank, trial->state->size, weigh_message);
        sums[IN_FLIGHT] = trial->state->history->balance[operands->collective];
    }
    sums[SIZES] = element_that_must_match(operands);
    sums[SQUARES] = sums[SIZES] * sums[SIZES];
    trial->opened = PMPI_Wtime();
    library.Allreduce(MPI_IN_PLACE, sums, SUMS, MPI_UINT64_T, MPI_SUM, trial->call->comm);
    trial->can_rehearse = !sums[TOO_LONG];
    trial->bytes = (double)sums[BYTES] + 1;
    trial->started = PMPI_Wtime();
    return !sums[MISMATCH] && !sums[IN_FLIGHT] &&
           sums[SQUARES] * trial->state->size == sums[SIZES] * sums[SIZES];
}

/* Returns the slowest rank's time. */
static double record(Trial *trial, double seconds) {
    library.Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, trial->call->comm);
    Race *race = trial->race;
    /* A short call's time does not follow its size, and its candidates share a call anyway. */
    int rounds = race->rounds;
    bool is_short = trial->kind->seconds > 0 && trial->kind->seconds < SHORT_CALL_SECONDS;
    race_record(race, is_short ? seconds : seconds * trial->kind->bytes / trial->bytes);
    /* Within a round, all candidates are timed the same way. */
    if (trial->kind->seconds == 0 || race->rounds > rounds)
        trial->kind->seconds = race_seconds(race, race->holder);
    return seconds;
}

void trial_close(Trial *trial) {
    double now = PMPI_Wtime(), seconds = now - trial->started;
    bool is_holder = race_next(trial->race) == trial->race->holder;
    double slowest = record(trial, seconds);
    double excess =
        is_holder ? 0 : slowest - trial->kind->seconds * trial->bytes / trial->kind->bytes;
    /* The meeting, the opening and the record are an exchange among all ranks each. */
    budget_spend(3 * (trial->started - trial->opened) + excess);
}

static void copy_written(const Operands *operands, char *saved, bool restores) {
    const Blocks *blocks = written_by(operands);
    for (int block = 0; block < blocks->number; block++) {
        Buffer buffer = blocks_at(blocks, block);
        if (restores)
            buffer_write(&buffer, 0, buffer.bytes, saved);
        else
            buffer_read(&buffer, 0, buffer.bytes, saved);
        saved += buffer.bytes;
    }
}

static void run(const Trial *trial, int candidate) {
    const Finding *finding = &trial->kind->finding;
    const Choice *choice = &finding->candidates.list[candidate];
    if (choice->strategy == STRATEGY_NATIVE)
        detour_begin(trial->state, trial->call, finding->key.size_class);
    if (candidate != CANDIDATE_BUILT_IN || !shortcut_rehearse(trial->state, trial->call))
        perform_apart(trial->state, trial->call, choice, false);
}

/* Programs make calls both alone and back to back. Across nodes a batch is kept so short that the
 * time of its first call still counts. */
static int repeats_of(const Trial *trial) {
    double seconds = trial->kind->seconds;
    if (trial->kind->finding.key.nodes > 1)
        return (int)LESSER(NOISY_BATCH_SECONDS / seconds + (seconds < SHORT_CALL_SECONDS ? 2 : 1),
                           NETWORK_REPEATS);
    double batch = job.oversubscribed ? NOISY_BATCH_SECONDS : BATCH_SECONDS;
    return (int)LESSER(batch / seconds + 1, MOST_REPEATS);
}

/* Returns about how long it took. */
static double rehearse_next(Trial *trial, char *saved) {
    const Operands *operands = trial->operands;
    bool feeds_itself = operands->in_place && collective_has(operands->collective, REDUCES);
    int candidate = race_next(trial->race), repeats = repeats_of(trial);
    double start = PMPI_Wtime();
    for (int i = 0; i < repeats; i++) {
        if (i > 0 && feeds_itself)
            copy_written(operands, saved, true);
        run(trial, candidate);
    }
    double seconds = PMPI_Wtime() - start;
    copy_written(operands, saved, true);
    return repeats * record(trial, seconds / repeats);
}

/* Each note of a mailbox costs a page fault when it is first used, which says nothing of later
 * calls.
 */
static void warm_up(const Trial *trial, char *saved) {
    if (trial->kind->finding.key.nodes > 1 || trial->kind->is_warm)
        return;
    trial->kind->is_warm = true;
    for (int i = 0; i < LESSER(LONG_QUEUE, SHORT_CALL_SECONDS / trial->kind->seconds); i++) {
        run(trial, CANDIDATE_BUILT_IN);
        copy_written(trial->operands, saved, true);
    }
}

static bool next_is_eligible(const Race *race) {
    return race->eligible & ONLY(race_next(race));
}

bool trial_rehearse(Trial *trial) {
    Race *race = trial->race;
    double known = trial->kind->seconds;
    while (!trial->can_rehearse && !race_is_over(race) && !next_is_eligible(race))
        race_withdraw(race);
    if (race_is_over(race))
        return true;
    bool is_short = known > 0 && known < SHORT_CALL_SECONDS;
    if (!trial->can_rehearse || (!is_short && next_is_eligible(race)))
        return false;

    char *saved = reallocate(NULL, blocks_total_bytes(written_by(trial->operands)) + 1, 1);
    copy_written(trial->operands, saved, false);
    warm_up(trial, saved);
    library.Barrier(trial->call->comm);
    double seconds = 0;
    do
        seconds += rehearse_next(trial, saved);
    while (is_short && !race_is_over(race) && seconds < REHEARSAL_SECONDS);
    free_large(saved);
    budget_spend(PMPI_Wtime() + trial->started - 2 * trial->opened);
    return true;
}
