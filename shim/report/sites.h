/* The places in the program that call collectives. The tally guards their counts. */
#pragma once

#include "shim/call/call.h"
#include "shim/process/place.h"

typedef struct {
    CodePlace place;
    int event, form;
    uint64_t seen, ticks; /* as in a Row */
    double seconds;       /* for the report to fill in */
} Site;

/* The first caller outside the MPI library's bindings. NULL once there are too many. */
Site *sites_find(Caller caller, int event, Form form);

/* For the caller to free. */
Site *sites_copy(int *count);
