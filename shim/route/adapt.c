#include "shim/route/adapt.h"

#include "base/hash.h"
#include "shim/call/messages.h"
#include "shim/comm/link.h"
#include "shim/job/job.h"
#include "shim/report/findings.h"
#include "shim/route/budget.h"
#include "shim/route/detour.h"
#include "shim/route/meeting.h"

#include <utlist.h>

/* Calls of a kind from one meeting to the next. */
enum { IN_RACE_CALLS = 1, QUICK_CALLS = 32001, SLOW_CALLS = 4001 };

/* A pseudo-obstacle: the library's result could be wrong. */
enum { LIBRARY_IS_FAULTY = ONLY(OBSTACLE_COUNT) };

static const double QUICK_SECONDS = 20e-6;
/* How long a rank waits for the others, where the call would make it wait anyway and where not. */
static const double FREE_PATIENCE = 2, FIRST_PATIENCE = 0.02;

/* What sorts a call into its kind. */
typedef struct {
    int size_class, rule;
    bool is_inexact;
    unsigned obstacles;
} Sort;

static Sort sort_of(const Communicator *state, const Operands *operands, const Choice *built_in,
                    unsigned obstacles) {
    Collective collective = operands->collective;
    Sort sort = {size_class_of(operands->bytes),
                 (int)(built_in - state->local.team->menu.choices[collective]), false, obstacles};
    if (collective_has(collective, REDUCES)) {
        sort.is_inexact = !operands->op.reducer.exact;
        sort.obstacles |= op_is_faulty_in_libraries(&operands->op) ? LIBRARY_IS_FAULTY : 0;
    }
    return sort;
}

static Kind *find_kind(const History *history, Collective collective, const Sort *sort) {
    Kind *kind = history->kinds[collective];
    while (kind &&
           (kind->finding.key.size_class != sort->size_class || kind->rule != sort->rule ||
            kind->finding.key.is_inexact != sort->is_inexact || kind->obstacles != sort->obstacles))
        kind = kind->next;
    return kind;
}

/* Candidates with other bits run only for the report's sake. */
static void admit_candidates(Kind *kind) {
    const Candidates *candidates = &kind->finding.candidates;
    kind->entrants = ONLY(candidates->count) - 1;
    if ((kind->obstacles & LIBRARY_IS_FAULTY) && candidates->native > CANDIDATE_BUILT_IN)
        kind->entrants &= ~ONLY(candidates->native);
    kind->eligible = kind->entrants;
    if (kind->finding.key.is_inexact && job.options.adapt != ADAPT_ALL)
        kind->eligible &= candidates->same_bits;
    if (!job.options.report)
        kind->entrants = kind->eligible;
}

static void start_race(Kind *kind, int holder) {
    kind->finding.race =
        race_create(holder, kind->finding.candidates.native, kind->entrants, kind->eligible);
}

static Kind *add_kind(const Communicator *state, const Operands *operands, const Choice *built_in,
                      const Sort *sort) {
    const Topology *topology = &state->local.team->topology;
    Kind *kind = allocate(1, sizeof *kind);
    kind->finding.key = (FindingKey){operands->collective, state->size, topology->nodes,
                                     sort->size_class, sort->is_inexact};
    kind->finding.candidates =
        candidates_find(topology, operands->collective, operands->bytes, built_in, sort->obstacles);
    kind->rule = sort->rule;
    kind->obstacles = sort->obstacles;
    kind->winner = -1;
    admit_candidates(kind);
    start_race(kind, CANDIDATE_BUILT_IN);
    LL_PREPEND(state->history->kinds[operands->collective], kind);
    return kind;
}

static void come_back_after(History *history, const Kind *kind, int64_t calls) {
    const FindingKey *key = &kind->finding.key;
    history->calls[key->collective][key->is_inexact][key->size_class] =
        (int16_t)(calls_before_race(key->size_class) - LESSER(calls, QUICK_CALLS));
}

/* The library and the other candidates take turns to challenge the winner. */
static int next_rival(const Kind *kind) {
    unsigned rivals = kind->eligible & ~ONLY(kind->winner);
    int native = kind->finding.candidates.native;
    if (!rivals)
        return -1;
    if (native >= 0 && (rivals & ONLY(native)) && kind->challenges % 2 == 0)
        return native;
    for (int skipped = kind->challenges / 2 % __builtin_popcount(rivals); skipped > 0; skipped--)
        rivals &= rivals - 1;
    return __builtin_ctz(rivals);
}

static void plan_challenge(History *history, Kind *kind) {
    int rival = next_rival(kind), most = kind->seconds < QUICK_SECONDS ? QUICK_CALLS : SLOW_CALLS;
    int64_t calls = (int64_t)calls_before_race(kind->finding.key.size_class) * 4
                    << LESSER(kind->challenges, 16);
    if (rival >= 0)
        kind->challenge = race_create_challenge(kind->winner, rival);
    come_back_after(history, kind, LESSER(calls + 1, most));
}

static void crown(Communicator *state, Kind *kind) {
    kind->winner = kind->finding.race.holder;
    kind->seconds = race_seconds(&kind->finding.race, kind->winner);
    kind->challenges = 0;
    if (kind->winner != CANDIDATE_BUILT_IN)
        state->history->changed |= ONLY(kind->finding.key.collective);
    link_find_ways(state);
}

/* After a meeting's times have been recorded in `race`. */
static void conclude(Communicator *state, Kind *kind, const Race *race) {
    bool is_challenge = race == &kind->challenge;
    if (!is_challenge && state->rank == 0)
        findings_note(&kind->finding);
    come_back_after(state->history, kind, IN_RACE_CALLS);
    if (!race_is_over(race)) {
        if (!is_challenge && race->holder != GREATER(kind->winner, CANDIDATE_BUILT_IN))
            crown(state, kind);
        return;
    }
    if (is_challenge && race->holder != kind->winner) {
        start_race(kind, kind->winner);
        return;
    }
    if (is_challenge)
        kind->challenges++;
    else
        crown(state, kind);
    plan_challenge(state->history, kind);
}

/* Equal stamps mean the same call, even where ranks have counted it into different kinds. */
static uint64_t stamp_of(const Communicator *state, const Operands *operands, const Kind *kind) {
    bool is_one_node = state->local.team->topology.nodes == 1;
    uint64_t call = is_one_node && state->channel ? state->channel->call : state->tags.calls;
    int root = collective_in(operands->collective, ROOTED) ? operands->root : 0;
    uint64_t parts[] = {state->history->serial,
                        kind->meetings,
                        call,
                        operands->bytes,
                        signature_of(operands->collective, root),
                        kind->finding.key.is_inexact,
                        kind->obstacles};
    uint64_t stamp = 0;
    for (int i = 0; i < LENGTH(parts); i++)
        stamp = hash_add(stamp, parts[i]);
    return stamp;
}

static bool meet(const Communicator *state, const Operands *operands, Kind *kind) {
    bool waits_anyway = !collective_in(operands->collective, ONE_WAY);
    double start = PMPI_Wtime(), left = budget_left() - kind->seconds;
    double patience = LESSER(FIRST_PATIENCE * (1 << LESSER(kind->misses, 16)), left);
    kind->meetings++;
    bool have_met = meeting_hold(state, stamp_of(state, operands, kind),
                                 waits_anyway && left > 0 ? FREE_PATIENCE : patience);
    if (!waits_anyway || !have_met)
        budget_spend(PMPI_Wtime() - start);
    return have_met;
}

/* Where one kind has all sizes, only calls of about one size can be compared. That is the largest,
 * unless it stops coming. */
static bool suits_race(Trial *trial) {
    enum { MOST_SMALLER_CALLS = 3 };
    Kind *kind = trial->kind;
    bool is_first = kind->bytes == 0;
    bool is_sized = !collective_has(trial->operands->collective, LOCAL_SIZES);
    bool is_smaller = 2 * trial->bytes < kind->bytes;
    if (!is_sized && is_smaller && ++kind->smaller_calls <= MOST_SMALLER_CALLS)
        return false;
    kind->smaller_calls = 0;
    if (!is_first && (is_sized || (!is_smaller && trial->bytes <= 2 * kind->bytes)))
        return true;
    kind->bytes = trial->bytes;
    kind->seconds = 0;
    start_race(kind, GREATER(kind->winner, CANDIDATE_BUILT_IN));
    trial->race = &kind->finding.race;
    return true;
}

/* Returns the candidate for the call itself, or -1 for the usual one. */
OUT_OF_LINE static int take_turn(Communicator *state, const Call *call, const Operands *operands,
                                 Kind *kind, Trial *trial) {
    Race *race = race_is_over(&kind->finding.race) ? &kind->challenge : &kind->finding.race;
    if (race_is_over(race) || __builtin_popcount(kind->entrants) < 2) {
        come_back_after(state->history, kind, QUICK_CALLS);
        return -1;
    }
    *trial = (Trial){state, call, operands, kind, .race = race};
    if (!meet(state, operands, kind) || !trial_open(trial) || !suits_race(trial)) {
        come_back_after(state->history, kind, (INT64_C(4) << LESSER(kind->misses, 16)) + 1);
        kind->misses++;
        trial->kind = NULL;
        return -1;
    }
    kind->misses = 0;
    if (!trial_rehearse(trial))
        return race_next(trial->race);
    conclude(state, kind, trial->race);
    trial->kind = NULL;
    return -1;
}

void adapt_after_trial(Trial *trial) {
    trial_close(trial);
    conclude(trial->state, trial->kind, trial->race);
}

static uint64_t count_message(int source, int target, size_t bytes) {
    (void)source, (void)target;
    return bytes > 0;
}

const Choice *adapt(Communicator *state, const Call *call, const Operands *operands,
                    const Choice *built_in, Outcome *outcome, Trial *trial) {
    static const Choice native = {.strategy = STRATEGY_NATIVE};
    History *history = state->history;
    Collective collective = call->collective;
    Sort sort = sort_of(state, operands, built_in, outcome->met);
    int candidate = -1;
    bool is_due = ++history->calls[collective][sort.is_inexact][sort.size_class] >=
                  calls_before_race(sort.size_class);
    Kind *kind = NULL;
    if (is_due || collective_in(collective, history->changed))
        kind = find_kind(history, collective, &sort);
    if (is_due) {
        kind = kind ? kind : add_kind(state, operands, built_in, &sort);
        candidate = take_turn(state, call, operands, kind, trial);
    }
    if (collective_has(collective, LOCAL_SIZES))
        history->balance[collective] +=
            operands_balance(operands, state->rank, state->size, count_message);

    const Choice *choice = built_in;
    if (kind && candidate < 0)
        candidate = kind->winner;
    if (kind && candidate > CANDIDATE_BUILT_IN)
        choice = &kind->finding.candidates.list[candidate];
    else if (candidate < 0 && detour_takes_unraced(history, collective, sort.size_class))
        choice = &native;
    outcome->strategy = choice->strategy;
    outcome->lost_race = choice != built_in && choice->strategy == STRATEGY_NATIVE;
    communicator_count_guarded(state, collective);
    if (choice->strategy == STRATEGY_NATIVE)
        detour_begin(state, call, sort.size_class);
    return choice;
}
