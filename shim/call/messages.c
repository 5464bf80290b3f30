#include "shim/call/messages.h"

static size_t bytes_with(const Operands *operands, const Blocks *blocks, Trait each, int peer) {
    bool is_involved = collective_has(operands->collective, each) || peer == operands->root ||
                       !collective_in(operands->collective, ROOTED);
    return blocks->number && is_involved ? blocks_for(blocks, peer).bytes : 0;
}

size_t operands_bytes_to(const Operands *operands, int peer) {
    return bytes_with(operands, &operands->send, SENDS_EACH, peer);
}

size_t operands_bytes_from(const Operands *operands, int peer) {
    return bytes_with(operands, &operands->receive, RECEIVES_EACH, peer);
}

uint64_t operands_balance(const Operands *operands, int rank, int size, Weigh *weigh) {
    const Neighborhood *neighborhood = operands->neighborhood;
    uint64_t sum = 0;
    for (int peer = 0; !neighborhood && peer < size; peer++)
        if (peer != rank)
            sum += weigh(rank, peer, operands_bytes_to(operands, peer)) -
                   weigh(peer, rank, operands_bytes_from(operands, peer));
    for (int i = 0; neighborhood && i < neighborhood->lane.count; i++) {
        const Step *step = &neighborhood->lane.steps[i];
        if (step->kind == STEP_SEND)
            sum += weigh(rank, step->peer, blocks_for(&operands->send, step->range.first).bytes);
        else
            sum -= weigh(step->peer, rank, blocks_for(&operands->receive, step->range.first).bytes);
    }
    return sum;
}
