#!/bin/bash
# A call needs at most 32 MiB beyond its buffers, and 16 KiB of stack.
# TEST_MEGABYTES=1024 checks that with larger buffers.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

export TEST_COLLECTIVES=$everything LAUNCH_SECONDS=600
topics 3 bounded_memory reduced_columns
expect_no_native "$everything"
COLLSHIM_NODE_MAP=0,1,0 COLLSHIM_STRATEGY="node-radix-k segment=1G; pairwise; flat; ring" \
    topics 3 bounded_memory reduced_columns
expect_no_native "$everything"

TEST_THREADS=1 COLLSHIM_STRATEGY="shm; radix-k; ring" topics 20 bounded_stack
expect_no_native "$everything"
TEST_THREADS=1 COLLSHIM_NODE_MAP=block:3 COLLSHIM_STRATEGY=$never_native topics 6 bounded_stack
expect_no_native "$everything"
