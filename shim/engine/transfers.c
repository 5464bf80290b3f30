#include "shim/engine/transfers.h"

#include "base/memory.h"

#include <stdlib.h>

enum { ROUND_BYTES = 8 << 20, PIECE_MIN_BYTES = 4 << 10 };

struct Transfer {
    Buffer block;
    size_t offset; /* of the next piece to send, or the one being received */
    char *staging;
    bool is_open, is_over;
};

static Buffer piece_of(const Transfers *transfers, Transfer *transfer, bool staged) {
    size_t bytes = buffer_clip(&transfer->block, transfer->offset, transfers->piece_bytes);
    if (staged && !transfer->staging)
        transfer->staging = reallocate(NULL, bytes, 1);
    return buffer_plain(staged ? transfer->staging
                               : address_plus(transfer->block.address, (ptrdiff_t)transfer->offset),
                        bytes);
}

static void send_piece(Transfers *transfers, int index) {
    Transfer *transfer = &transfers->list[index];
    bool staged = transfer->block.map || transfers->in_place;
    Buffer piece = piece_of(transfers, transfer, staged);
    if (staged)
        buffer_read(&transfer->block, transfer->offset, piece.bytes, piece.address);
    const Step *step = &transfers->lane->steps[transfers->start + index];
    wire_send(&transfers->wire, index, step->peer, step->slot, piece);
    transfer->offset += piece.bytes;
    transfer->is_open = true;
    transfer->is_over = piece.bytes < transfers->piece_bytes;
}

/* Starts the transfer's next piece, if it has one and that may start. */
static void post(Transfers *transfers, int index) {
    Transfer *transfer = &transfers->list[index];
    const Step *step = &transfers->lane->steps[transfers->start + index];
    if (transfer->is_open || transfer->is_over)
        return;
    if (step->kind == STEP_SEND) {
        send_piece(transfers, index);
        if (transfers->in_place)
            post(transfers, index - 1);
        return;
    }
    if (transfers->in_place && !transfer[1].is_over && transfer[1].offset <= transfer->offset)
        return;
    wire_receive(&transfers->wire, index, step->peer, step->slot,
                 piece_of(transfers, transfer, transfer->block.map));
    transfer->is_open = true;
}

static void begin_round(Transfers *transfers) {
    const Step *steps = transfers->lane->steps + transfers->end;
    transfers->start = transfers->end;
    transfers->end = lane_round_end(transfers->lane, transfers->start);
    int count = transfers->end - transfers->start;
    for (int i = 0; i < count; i++) {
        const Blocks *blocks = steps[i].kind == STEP_SEND ? transfers->send : transfers->receive;
        Buffer block = blocks_for(blocks, steps[i].range.first);
        transfers->list[i] = (Transfer){.block = block, .is_over = !block.bytes};
        transfers->open += block.bytes > 0;
    }
    for (int i = 0; i < count; i++)
        post(transfers, i);
}

static void take(Transfers *transfers, const Arrival *arrival) {
    Transfer *transfer = &transfers->list[arrival->request];
    transfer->is_open = false;
    if (transfers->error == MPI_SUCCESS)
        transfers->error = arrival->error;
    if (transfers->lane->steps[transfers->start + arrival->request].kind != STEP_SEND) {
        size_t bytes = arrival->error == MPI_SUCCESS ? arrival->bytes : 0;
        if (transfer->staging)
            buffer_write(&transfer->block, transfer->offset, bytes, transfer->staging);
        transfer->offset += bytes;
        transfer->is_over = bytes < transfers->piece_bytes;
    }
    if (transfer->is_over) {
        free(transfer->staging);
        transfers->open--;
    }
    post(transfers, arrival->request);
}

void transfers_start(Transfers *transfers, const Communicator *state, const Side *side,
                     uint64_t shape, int most_peers) {
    int width = lane_widest_round(transfers->lane), slots = 1;
    for (int i = 0; i < transfers->lane->count; i++)
        slots = GREATER(slots, transfers->lane->steps[i].slot + 1);
    if (!transfers->piece_bytes)
        transfers->piece_bytes = GREATER(ROUND_BYTES / most_peers, PIECE_MIN_BYTES);
    transfers->list = reallocate(NULL, width * sizeof(Transfer) + wire_bytes(width), 1);
    transfers->wire = wire_open(state, side, shape, slots, width, transfers->list + width);
}

bool transfers_advance(Transfers *transfers) {
    for (Arrival arrival;;) {
        if (transfers->open == 0 && transfers->end == transfers->lane->count) {
            free(transfers->list);
            return true;
        }
        if (transfers->open == 0)
            begin_round(transfers);
        else if (wire_poll(&transfers->wire, &arrival))
            take(transfers, &arrival);
        else
            return false;
    }
}
