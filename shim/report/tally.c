#include "shim/report/tally.h"

#include "base/hash.h"
#include "base/lock.h"
#include "shim/comm/link.h"
#include "shim/comm/states.h"

typedef struct {
    Row row;
    UT_hash_handle hh;
} Entry;

static Lock lock;
static Entry *table, *recent[128];

OUT_OF_LINE static Entry *find_entry(RowKey key) {
    Entry *entry;
    HASH_FIND(hh, table, &key, sizeof key, entry);
    if (!entry) {
        entry = allocate(1, sizeof *entry);
        entry->row.key = key;
        HASH_ADD(hh, table, row.key, sizeof key, entry);
    }
    return entry;
}

static Row *find_row(RowKey key) {
    Entry **slot =
        &recent[(key.event * 5 + key.form * 23 + key.bucket + key.ranks * 11) % LENGTH(recent)];
    if (UNLIKELY(!*slot || memcmp(&(*slot)->row.key, &key, sizeof key) != 0))
        *slot = find_entry(key);
    return &(*slot)->row;
}

/* All its ranks count it as the same one among those with its members. */
static void number_communicator(Communicator *state) {
    Team *team = state->local.team;
    if (UNLIKELY(!state->call_id) && team && !state->inter)
        state->call_id = hash_add(hash_add(team->hh.hashv, ++team->reported), team->size);
}

static uint64_t name_call(Communicator *state) {
    number_communicator(state);
    return state->call_id ? hash_add(state->call_id++, 0) : 0;
}

static Communicator *find_surveyed(MPI_Comm comm) {
    Communicator *state = state_find(comm);
    if (state && !state->surveyed)
        link_survey(state, comm);
    return state;
}

void tally_number(MPI_Comm made) {
    Communicator *state = find_surveyed(made);
    lock_take(&lock);
    if (state)
        number_communicator(state);
    lock_give(&lock);
}

/* Rank 0 counts a call; of an intercommunicator, the one that is lower in the world. */
static Account open_account(Communicator *state, RowKey key, Site *site, bool all_make_it) {
    const Team *remote = state ? state->remote.team : NULL;
    key.ranks = state ? state->size + (remote ? remote->size : 0) : 1;
    Account account = {.site = site,
                       .counts = !state ||
                                 (state->rank == 0 && (!remote || communicator_is_lower(state))),
                       .id = state && all_make_it ? name_call(state) : 0};
    account.row = find_row(key);
    return account;
}

size_t tally_bytes(const Operands *operands) {
    if (!job.options.report || !collective_has(operands->collective, LOCAL_SIZES))
        return operands->bytes;
    const Blocks *own = operands->send.number ? &operands->send : &operands->receive;
    return own->number ? blocks_total_bytes(own) / own->number : 0;
}

static RowKey key_of(const Call *call, const Outcome *outcome) {
    size_t bytes = outcome->bytes;
    RowKey key = {call->collective, call->form, outcome->strategy,
                  .bucket = bytes <= 1 ? bytes : 65U - __builtin_clzll(bytes - 1)};
    if (outcome->obstacles) {
        key.passed = outcome->passed;
        key.obstacle = __builtin_ffs((int)outcome->obstacles);
    } else if (outcome->lost_race) {
        key.passed = STRATEGY_AUTO;
        key.obstacle = OBSTACLE_LOST_RACE + 1;
    }
    return key;
}

static Account open_collective(Communicator *state, const Call *call, const Outcome *outcome,
                               Site *site) {
    /* Of the root's group, only the root knows what an intercommunicator's broadcast did. */
    bool across = state && state->inter && call->collective == BCAST;
    if (across && call->root == MPI_PROC_NULL)
        return (Account){0};
    bool is_empty = !outcome->bytes && !collective_has(call->collective, NO_DATA | LOCAL_SIZES);
    Account account = open_account(state, key_of(call, outcome), site, !is_empty);
    if (across)
        account.counts = call->root == MPI_ROOT;
    account.is_source =
        state && call->root == state->rank && collective_has(call->collective, FROM_ROOT);
    return account;
}

static void add_step(Account *account, uint64_t from, uint64_t to, bool begins) {
    Row *row = account->row;
    if (!row)
        return;
    uint64_t ticks = to > from ? to - from : 0;
    if (begins) {
        account->start = from;
        account->cost = 0;
    }
    row->ticks += ticks;
    row->seen += begins;
    row->calls += begins && account->counts;
    if (account->site) {
        account->site->ticks += ticks;
        account->site->seen += begins;
    }
    account->cost += ticks;
    account->end = to;
}

/* A persistent request's next call gets a new id. */
static void close_account(Account *account) {
    if (!account->row || !account->start || !account->id)
        return;
    if (UNLIKELY(row_wants(account->row, account->id))) {
        Sample sample = {account->id, clocks_seconds(),
                         .span = (float)(account->end - account->start),
                         .cost = (float)account->cost, .is_source = account->is_source};
        sample.age = (float)(clocks_ticks() - account->start);
        row_add_sample(account->row, &sample);
    }
    account->id = hash_add(account->id, 0);
    account->start = 0;
}

__attribute__((flatten, noinline)) void tally_collective(Communicator *state, const Call *call,
                                                         const Outcome *outcome, uint64_t start) {
    uint64_t end = clocks_ticks();
    Site *site = sites_find(call->caller, call->collective, call->form);
    lock_take(&lock);
    Account account = open_collective(state, call, outcome, site);
    add_step(&account, start, end, true);
    close_account(&account);
    lock_give(&lock);
}

void tally_event(Event event, MPI_Comm comm, Caller caller, uint64_t start) {
    uint64_t end = clocks_ticks();
    Communicator *state = find_surveyed(comm);
    Site *site = sites_find(caller, event, FORM_BLOCKING);
    lock_take(&lock);
    Account account = open_account(state, (RowKey){event, .strategy = STRATEGY_NATIVE}, site, true);
    add_step(&account, start, end, true);
    close_account(&account);
    lock_give(&lock);
}

__attribute__((flatten)) Account tally_open(Communicator *state, const Call *call,
                                            const Outcome *outcome, uint64_t start) {
    uint64_t end = clocks_ticks();
    Site *site = sites_find(call->caller, call->collective, call->form);
    lock_take(&lock);
    Account account = open_collective(state, call, outcome, site);
    add_step(&account, start, end, call->form != FORM_PERSISTENT);
    lock_give(&lock);
    return account;
}

void tally_step(Account *account, uint64_t from, uint64_t to, StepRole role) {
    lock_take(&lock);
    if (role == STEP_BEGINS)
        close_account(account);
    if (to)
        add_step(account, from, to, role == STEP_BEGINS);
    if (role == STEP_ENDS)
        close_account(account);
    lock_give(&lock);
}

Row *tally_rows(int *count) {
    lock_take(&lock);
    Row *rows = allocate(HASH_COUNT(table), sizeof *rows);
    *count = 0;
    for (const Entry *entry = table; entry; entry = entry->hh.next)
        rows[(*count)++] = entry->row;
    lock_give(&lock);
    return rows;
}

Site *tally_sites(int *count) {
    lock_take(&lock);
    Site *sites = sites_copy(count);
    lock_give(&lock);
    return sites;
}
