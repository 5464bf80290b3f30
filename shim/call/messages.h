/* A call seen as messages between pairs of ranks. */
#pragma once

#include "shim/call/operands.h"

/* The length of what goes to a peer, or comes from it, in a call that folds nothing. */
size_t operands_bytes_to(const Operands *operands, int peer);
size_t operands_bytes_from(const Operands *operands, int peer);

/* Adds up `weigh` over the messages that this rank sends, less those that it receives. */
typedef uint64_t Weigh(int source, int target, size_t bytes);
uint64_t operands_balance(const Operands *operands, int rank, int size, Weigh *weigh);
