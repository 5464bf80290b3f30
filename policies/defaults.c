#include "policies/rules.h"

const char DEFAULT_RULES[] =
    "*          nodes=1                      shm\n"

    /* A torus: shortest paths while latency rules, then every link at once. */
    "bcast      axes>=1 nodes>=2             rectangle\n"
    "reduce     axes>=1 nodes>=2             rectangle\n"
    "allreduce  axes>=1 nodes>=2 bytes>4K    rectangle\n"
    "allgather,allgatherv axes>=1 nodes>=2 total>4K  rectangle\n"

    /* Switches: few rounds while latency rules, then each node's link once. */
    "bcast,reduce  nodes>=2 bytes<=8K        topo-tree degree=4\n"
    "bcast,reduce  nodes>=2 nodes<=8         node-ring\n"
    "bcast,reduce  nodes>=2                  topo-tree\n"
    "allreduce  nodes>=2 bytes<=8K           node-hypercube\n"
    "allreduce  nodes>=2 nodes<=8            node-ring\n"
    "allreduce  nodes>=2                     node-halving\n"
    "barrier    nodes>=2                     node-bruck\n"
    "allgather,allgatherv  nodes>=2 total<=64K  node-bruck\n"
    "allgather,allgatherv,reduce_scatter,reduce_scatter_block  nodes>=2  node-ring\n"
    "alltoall   nodes>=2 bytes<=256 total<=64K  node-pairwise\n"

    /* What is left of the reductions has a non-commutative operation, must be reproducible, or
     * lacks shared memory. None goes to the library, whose kernels get some types wrong. */
    "allreduce  bytes<=8K                    hypercube\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  radix-k\n"
    "*                                       native\n";
