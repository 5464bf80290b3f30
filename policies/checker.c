#include "policies/checker.h"

#include "base/memory.h"
#include "policies/schedule.h"

#include <stdlib.h>
#include <string.h>

/* What a block holds. Sums of hashes stand for sets, so that a value has a fixed size. */
typedef struct {
    uint64_t content;  /* the sum of its contributions; 0 for nothing */
    uint64_t grouping; /* a hash of the expression that folded them */
    int low, high;     /* the contributing ranks, if they were folded in order; else -1 */
} Value;

typedef struct {
    const Lane *lane;
    Value *blocks, *output; /* the same array, but in a direct plan */
    Value **arrived;        /* by step: what was matched with it */
    int start, end, open;   /* the current round, and how many of its steps are unmatched */
    int clock, next_clock;
} Runner;

typedef struct {
    const Task *task;
    const Plan *plans;
    int ranks, blocks;
    Runner *runners;
    int *ready, ready_count; /* ranks whose round is complete */
    Problem *problem;
} Run;

Plan *plans_create(const Strategy *strategy, const Task *task) {
    Schedule schedule = schedule_create(strategy, task);
    Plan *plans = allocate(task->topology->ranks, sizeof *plans);
    for (int rank = 0; rank < task->topology->ranks; rank++)
        plans[rank] = schedule_plan(&schedule, rank, false);
    schedule_free(&schedule);
    return plans;
}

void plans_free(Plan *plans, int ranks) {
    for (int rank = 0; rank < ranks; rank++)
        plan_free(&plans[rank]);
    free(plans);
}

static uint64_t mix(uint64_t x) {
    x = (x + 1 + (x >> 31)) * 0x9E3779B97F4A7C15U;
    return (x ^ x >> 29) * 0xD1342543DE82EF95U;
}

static Value piece(int source, int target) {
    return (Value){mix((uint64_t)source << 32 | (uint32_t)target), mix(source), source, source};
}

static Value fold(Value left, Value right) {
    bool in_order = left.low >= 0 && right.low == left.high + 1;
    return (Value){left.content + right.content, mix(left.grouping * 3 + mix(right.grouping)),
                   in_order ? left.low : -1, right.high};
}

/* A barrier is checked as a set: block r says whether word from rank r has come. */
static Value initial_value(const Run *run, int rank, int block) {
    Collective collective = run->task->collective;
    int owner = block < run->ranks ? order_rank(run->runners[rank].lane->order, block) : -1;
    bool root = rank == run->task->root;
    if (collective_has(collective, REDUCES))
        return piece(rank, collective_in(collective, REDUCE_SCATTERS) ? owner : block);
    if (collective == BCAST)
        return root ? piece(rank, block) : (Value){0};
    if (collective_in(collective, ALLGATHERS | ONLY(BARRIER)))
        return owner == rank ? piece(rank, 0) : (Value){0};
    if (collective_in(collective, GATHERS))
        return block == 0 ? piece(rank, run->task->root) : (Value){0};
    return owner >= 0 && (root || !collective_in(collective, ROOTED)) ? piece(rank, owner)
                                                                      : (Value){0};
}

static uint64_t prefix_content(int ranks, int block) {
    uint64_t content = 0;
    for (int rank = 0; rank < ranks; rank++)
        content += piece(rank, block).content;
    return content;
}

/* The content that a block must end with, or 0 if it does not matter. */
static uint64_t final_content(const Run *run, int rank, int block, const uint64_t *sums) {
    Collective collective = run->task->collective;
    const Lane *lane = run->runners[rank].lane;
    int root = run->task->root;
    if (collective == BCAST)
        return piece(root, block).content;
    if (collective == ALLREDUCE || collective == REDUCE)
        return collective == ALLREDUCE || rank == root ? sums[block] : 0;
    if (collective_in(collective, SCANS))
        return prefix_content(rank + (collective == SCAN), block);
    if (block >= run->ranks)
        return 0;
    if (collective_in(collective, REDUCE_SCATTERS))
        return order_rank(lane->order, block) == rank ? sums[rank] : 0;
    if (collective_in(collective, ALLGATHERS | ONLY(BARRIER)))
        return piece(order_rank(lane->order, block), 0).content;
    if (collective_in(collective, SCATTERS))
        return block == 0 && rank != root ? piece(root, rank).content : 0;
    int source = order_rank(lane->result_order, block);
    bool receives = rank == root || !collective_in(collective, ROOTED);
    return receives && !(run->plans->direct && source == rank) ? piece(source, rank).content : 0;
}

static Range carried(const Run *run, const Step *step) {
    return run->task->collective == BARRIER ? range_of(0, run->ranks) : step->range;
}

static void settle(Run *run, int rank, int step, Value *values) {
    Runner *runner = &run->runners[rank];
    runner->arrived[step] = values;
    if (--runner->open == 0)
        run->ready[run->ready_count++] = rank;
}

static bool transfer(Run *run, int from, int send, int to, int receive) {
    Runner *sender = &run->runners[from], *receiver = &run->runners[to];
    Range range = carried(run, &sender->lane->steps[send]);
    if (range.count != carried(run, &receiver->lane->steps[receive]).count)
        return problem_set(run->problem, "ranks %d and %d disagree on a length", from, to);
    Value *values = allocate(range.count, sizeof *values);
    for (int i = 0; i < range.count; i++)
        values[i] = sender->blocks[range_block(&range, i)];
    receiver->next_clock = GREATER(receiver->next_clock, sender->clock + (from != to));
    settle(run, to, receive, values);
    settle(run, from, send, allocate(1, 1));
    return true;
}

/* Messages between two ranks match in the order in which they were posted. */
static bool match(Run *run, int rank, int index) {
    const Step *step = &run->runners[rank].lane->steps[index];
    const Runner *peer = &run->runners[step->peer];
    bool sends = step->kind == STEP_SEND;
    for (int i = peer->start; i < peer->end; i++) {
        const Step *other = &peer->lane->steps[i];
        if (!peer->arrived[i] && other->peer == rank && (other->kind == STEP_SEND) != sends)
            return sends ? transfer(run, rank, index, step->peer, i)
                         : transfer(run, step->peer, i, rank, index);
    }
    return true;
}

/* A plain receive writes while the round runs, so nothing else in the round may use its blocks. */
static bool round_is_safe(const Run *run, const Runner *runner) {
    const Step *steps = runner->lane->steps;
    for (int i = runner->start; !run->plans->direct && i < runner->end; i++) {
        const Range *a = &steps[i].range;
        for (int j = runner->start; steps[i].kind == STEP_RECEIVE && !a->run && j < runner->end;
             j++) {
            const Range *b = &steps[j].range;
            if (j != i && !b->run && a->first < b->first + b->count &&
                b->first < a->first + a->count)
                return false;
        }
    }
    return true;
}

static bool begin_round(Run *run, int rank) {
    Runner *runner = &run->runners[rank];
    runner->start = runner->end;
    runner->end = lane_round_end(runner->lane, runner->start);
    runner->open = runner->end - runner->start;
    if (!round_is_safe(run, runner))
        return problem_set(run->problem, "rank %d receives into blocks that are in use", rank);
    for (int i = runner->start; i < runner->end; i++)
        if (!runner->arrived[i] && !match(run, rank, i))
            return false;
    return true;
}

static Value *folded_into(const Run *run, const Runner *runner, int number) {
    const Step *step = &runner->lane->steps[number], *target = step;
    while (!step_folds_into(step, target))
        target++;
    return runner->arrived[target - runner->lane->steps] + carried(run, step).first -
           carried(run, target).first;
}

static bool finish_round(Run *run, int rank) {
    Runner *runner = &run->runners[rank];
    Collective collective = run->task->collective;
    bool once = !collective_in(collective, REDUCTIONS | SCANS | ONLY(ALLTOALL));
    runner->clock = runner->next_clock;
    for (int s = runner->start; s < runner->end; s++) {
        const Step *step = &runner->lane->steps[s];
        Range range = carried(run, step);
        for (int i = 0; step->kind != STEP_SEND && i < range.count; i++) {
            Value *own = &runner->output[range_block(&range, i)], value = runner->arrived[s][i];
            if (step->into)
                own = folded_into(run, runner, s) + i;
            if (collective == BARRIER)
                *own = value.content ? value : *own;
            else if (step_folds(step))
                *own = step->kind == STEP_FOLD_LEFT ? fold(value, *own) : fold(*own, value);
            else if (once && own->content && !(own->low == rank && collective != BCAST))
                return problem_set(run->problem, "rank %d receives a block twice", rank);
            else
                *own = value;
        }
    }
    return true;
}

static bool check_results(const Run *run, Verdict *verdict) {
    bool reduces = collective_in(run->task->collective, REDUCTIONS), good = true;
    uint64_t *sums = allocate(run->blocks, sizeof *sums);
    uint64_t *groupings = allocate(run->blocks, sizeof *groupings);
    for (int block = 0; reduces && block < run->blocks; block++)
        for (int rank = 0; rank < run->ranks; rank++)
            sums[block] += piece(rank, block).content;
    for (int rank = 0; good && rank < run->ranks; rank++) {
        const Runner *runner = &run->runners[rank];
        verdict->depth = GREATER(verdict->depth, runner->clock);
        for (int block = 0; good && block < run->blocks; block++) {
            uint64_t wanted = final_content(run, rank, block, sums);
            const Value *value = &runner->output[block];
            if (wanted && value->content != wanted)
                good = problem_set(run->problem, "rank %d ends with block %d wrong", rank, block);
            if (wanted && collective_in(run->task->collective, SCANS))
                verdict->in_rank_order = verdict->in_rank_order && value->low == 0;
            if (!wanted || !reduces)
                continue;
            if (good && groupings[block] && groupings[block] != value->grouping)
                good = problem_set(run->problem, "rank %d folds block %d its own way", rank, block);
            groupings[block] = value->grouping;
            verdict->in_rank_order = verdict->in_rank_order && value->low == 0;
        }
    }
    verdict->grouping = groupings[0];
    free(sums);
    free(groupings);
    return good;
}

static bool run_lane(Run *run, Verdict *verdict) {
    for (int rank = 0; rank < run->ranks; rank++)
        if (!begin_round(run, rank))
            return false;
    while (run->ready_count) {
        int rank = run->ready[--run->ready_count];
        if (!finish_round(run, rank) || !begin_round(run, rank))
            return false;
    }
    for (int rank = 0; rank < run->ranks; rank++)
        if (run->runners[rank].open)
            return problem_set(run->problem, "rank %d waits for ever", rank);
    return check_results(run, verdict);
}

static bool check_lane(Run *run, int lane, Verdict *verdict) {
    for (int rank = 0; rank < run->ranks; rank++) {
        Runner *runner = &run->runners[rank];
        *runner = (Runner){.lane = &run->plans[rank].lane[lane]};
        runner->blocks = allocate((size_t)run->blocks * (1 + run->plans->direct), sizeof(Value));
        runner->output = runner->blocks + (run->plans->direct ? run->blocks : 0);
        runner->arrived = allocate(runner->lane->count, sizeof(Value *));
        for (int block = 0; block < run->blocks; block++)
            runner->blocks[block] = initial_value(run, rank, block);
    }
    bool good = run_lane(run, verdict) || problem_locate(run->problem, "lane %d", lane);
    for (Runner *runner = run->runners; runner < run->runners + run->ranks; runner++) {
        for (int step = 0; step < runner->lane->count; step++)
            free(runner->arrived[step]);
        free(runner->arrived);
        free(runner->blocks);
    }
    return good;
}

static bool plan_is_in_bounds(const Plan *plan, int ranks) {
    for (const Lane *lane = plan->lane; lane < plan->lane + plan->lanes; lane++) {
        for (int i = 0; i < lane->count; i++) {
            const Step *step = &lane->steps[i];
            if (step->peer < 0 || step->peer >= ranks || step->range.first < 0 ||
                range_block(&step->range, step->range.count - 1) >= plan->blocks)
                return false;
        }
    }
    return true;
}

bool plans_check(const Task *task, const Plan *plans, Verdict *verdict, Problem *problem) {
    Run run = {.task = task, .plans = plans, .ranks = task->topology->ranks, .problem = problem};
    run.blocks = task->collective == BARRIER ? run.ranks : 1;
    for (int rank = 0; rank < run.ranks; rank++) {
        if (plans[rank].lanes != plans->lanes || plans[rank].depth != plans->depth)
            return problem_set(problem, "rank %d would cut the message in its own way", rank);
        if (!plan_is_in_bounds(&plans[rank], run.ranks))
            return problem_set(problem, "rank %d names a peer or block that does not exist", rank);
        run.blocks = GREATER(run.blocks, plans[rank].blocks);
    }
    run.runners = allocate(run.ranks, sizeof(Runner));
    run.ready = allocate(run.ranks, sizeof(int));
    *verdict = (Verdict){.in_rank_order = true};
    bool good = true;
    for (int lane = 0; good && lane < plans->lanes; lane++)
        good = check_lane(&run, lane, verdict);
    free(run.runners);
    free(run.ready);
    return good;
}
