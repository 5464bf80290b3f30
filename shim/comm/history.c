#include "shim/comm/history.h"

#include "base/hash.h"
#include "base/lock.h"
#include "shim/job/job.h"

#include <stdlib.h>
#include <utlist.h>

enum { KEPT_HISTORIES = 2 * HISTORY_OFFERS };

static Lock lock;
static History *kept; /* the newest first */
static int kept_count;
static uint64_t serials;

static void take_kept(History *history) {
    DL_DELETE(kept, history);
    kept_count--;
}

static void drop_oldest(void) {
    History *history = kept->prev;
    take_kept(history);
    for (Collective collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        Kind *kind, *next;
        LL_FOREACH_SAFE (history->kinds[collective], kind, next)
            free(kind);
    }
    free(history);
}

void history_keep(History *history) {
    if (!history)
        return;
    lock_take(&lock);
    DL_PREPEND(kept, history);
    if (++kept_count > KEPT_HISTORIES)
        drop_oldest();
    lock_give(&lock);
}

void histories_stop(void) {
    while (kept)
        drop_oldest();
}

HistoryOffer history_offer(History *offered[HISTORY_OFFERS]) {
    HistoryOffer offer = {0};
    lock_take(&lock);
    offer.fresh = ++serials * job.ranks + job.rank;
    for (int i = 0; i < HISTORY_OFFERS && kept; i++) {
        offered[i] = kept;
        offer.kept[i] = kept->serial;
        take_kept(kept);
    }
    lock_give(&lock);
    return offer;
}

void history_withdraw(History *offered[HISTORY_OFFERS], const History *except) {
    for (int i = HISTORY_OFFERS - 1; i >= 0; i--)
        if (offered[i] != except)
            history_keep(offered[i]);
}

void history_narrow(HistoryOffer *common, const HistoryOffer *other) {
    for (int i = 0; i < HISTORY_OFFERS; i++) {
        bool is_shared = false;
        for (int j = 0; j < HISTORY_OFFERS; j++)
            is_shared |= common->kept[i] == other->kept[j];
        if (!is_shared)
            common->kept[i] = 0;
    }
}

static History *find_offered(History *offered[HISTORY_OFFERS], uint64_t serial, uint64_t members) {
    for (int i = 0; i < HISTORY_OFFERS; i++)
        if (offered[i] && offered[i]->serial == serial && offered[i]->members == members)
            return offered[i];
    return NULL;
}

History *history_accept(const HistoryOffer *common, History *offered[HISTORY_OFFERS],
                        const int *members, int size) {
    uint64_t hash = 0;
    for (int i = 0; i < size; i++)
        hash = hash_add(hash, members[i]);
    History *history = NULL;
    for (int i = 0; i < HISTORY_OFFERS && !history; i++)
        history = find_offered(offered, common->kept[i], hash);
    history_withdraw(offered, history);
    if (history)
        return history;
    history = allocate(1, sizeof *history);
    history->members = hash;
    history->serial = common->fresh;
    return history;
}

uint64_t history_unchanged_bytes(const History *history, Collective collective) {
    uint64_t bytes = UINT64_MAX;
    if (!history || !collective_in(collective, history->changed))
        return bytes;
    for (const Kind *kind = history->kinds[collective]; kind; kind = kind->next) {
        uint64_t low = size_class_bytes(kind->finding.key.size_class).low;
        if (kind->winner == kind->finding.candidates.native && collective_in(collective, LENIENT))
            return 0;
        if (kind->winner > CANDIDATE_BUILT_IN)
            bytes = LESSER(bytes, low - (low > 0));
    }
    return bytes;
}
