/* The three ways from one layout to another. Each is called by all ranks, and fills `to`. */
#pragma once

#include "examples/redistribute/tensor.h"

typedef struct {
    Layout from_layout, to_layout;
    const Tiles *from;
    Tiles *to;
    Tiles *outgoing; /* scratch */
} Move;

/* Neither layout replicates: every tile has one sender and one receiver. */
void move_permute(const Grid *grid, const Move *move);

/* The columns become replicated, so each row of the grid receives as a group. */
void move_replicate(const Grid *grid, const Move *move);

/* The rows become replicated and nothing else changes: each column pools what it has. */
void move_gather(const Grid *grid, const Move *move);
