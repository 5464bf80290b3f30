/* One rerouted call in flight. It holds all its state and never waits: operation_advance does what
 * can be done now. */
#pragma once

#include "shim/engine/bundles.h"
#include "shim/engine/planned.h"
#include "shim/engine/transfers.h"
#include "shim/engine/wait.h"

typedef enum {
    STAGE_CROSSING, /* a broadcast goes from one group of an intercommunicator to the other */
    STAGE_NODE,
    STAGE_PLAN,
    STAGE_TRANSFERS,
    STAGE_BUNDLES,
    STAGE_OVER,
} Stage;

/* It must not move between its start and its end. */
typedef struct {
    Communicator *state;
    Operands operands;
    const Choice *choice;
    bool recorded; /* by the watchdog */
    Stage stage;
    const Plan *plan;
    unsigned faults;
    int error;
    union {
        NodeOperation node;
        Planned planned;
        Bundles bundles;
        struct {
            Transfers transfers;
            Lane crossing;
            Step crossing_step;
        };
    };
} Operation;

/* Set the first four fields. For an intercommunicator, `root` is as the program gave it. */
void operation_start(Operation *operation, int root);

/* Returns whether it is over. Its `error` then holds an MPI code that no handler has seen. */
bool operation_advance(Operation *operation);

/* Whether advancing it makes the library progress. */
bool operation_drives_library(Operation *operation);

/* When it has been stalled for some time. */
void operation_attend(Operation *operation, const Waiter *waiter);
