#include "policies/rules.h"

const char DEFAULT_RULES[] =
    "*          nodes=1                      shm\n"
    /* Without shared memory, a reduction must still give the same bits. */
    "allreduce  nodes=1 bytes<=8K            cache-tree lanes=1\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  nodes=1  cache-tree\n"

    /* A torus: few forwarding nodes on shortest paths while latency rules, then every link at
     * once. The border does not move with the size of the torus, as both costs grow with it. */
    "bcast,reduce       nodes>=2 axes>=1 bytes<2K  dimension-ordered radix=4\n"
    "allreduce,barrier  nodes>=2 axes>=1 bytes<2K  node-hypercube\n"
    "bcast,reduce,allreduce  nodes>=2 axes>=1      rectangle\n"
    "allgather,allgatherv    nodes>=2 axes>=1 total<2K  node-hypercube\n"
    "allgather,allgatherv    nodes>=2 axes>=1      rectangle\n"

    /* Switches. A node can start several short messages in the time that one takes to arrive, so
     * these fan out widely. Long ones cross each node's link once, or twice in an allreduce. */
    "bcast,reduce  nodes>=2 bytes<=256       topo-tree degree=8\n"
    "bcast,reduce  nodes>=2 bytes<4K         topo-tree degree=4\n"
    "bcast,reduce  nodes>=2 nodes<=8 bytes<=8K  topo-tree degree=4\n"
    "bcast,reduce  nodes>=2 nodes<=8 bytes>=256K  node-ring\n"
    "bcast,reduce  nodes>=2 nodes<=8         double-tree segment=16K\n"
    "bcast,reduce  nodes>=2                  double-tree\n"
    "allreduce  nodes>=3 bytes<=256          topo-tree degree=8\n"
    "allreduce  nodes>=2 bytes<2K            node-hypercube\n"
    "allreduce  nodes>=2 nodes<=16 bytes>=256K  node-ring\n"
    "allreduce  nodes>=2                     node-radix-k radix=8\n"
    "barrier    nodes>=3 nodes<=8            topo-tree degree=8\n"
    "barrier    nodes>=2 nodes<=16           node-hypercube\n"
    "barrier    nodes>=2                     node-bruck degree=7\n"
    "allgather,allgatherv  nodes>=2 total<=128K  node-bruck degree=3\n"
    "allgather,allgatherv,reduce_scatter,reduce_scatter_block  nodes>=2 nodes<=16 total>=256K"
    "  node-ring\n"
    "allgather,allgatherv,reduce_scatter,reduce_scatter_block  nodes>=2  node-radix-k radix=8\n"
    "alltoall   nodes>=2 bytes<=256 total<=64K  node-pairwise\n"
    /* Forwarding pays only for many short blocks. */
    "gather     nodes>=2 ranks<=32           flat\n"
    "gather     nodes>=2 bytes>=16K          flat\n"

    /* What is left of the reductions has a non-commutative operation or must be reproducible. */
    "allreduce  nodes>=2 bytes<=8K           hypercube\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  radix-k\n"
    "*                                       native\n";

const char SHM_RULES[] =
    /* Relaying costs a step, and pays once one rank would have too many to read. */
    "bcast,barrier         ranks<=16             shm algorithm=flat\n"
    "bcast,barrier                               shm algorithm=tree\n"
    "reduce,allreduce      ranks=2               shm algorithm=flat\n"
    "reduce,allreduce      ranks<=16 total<=32K  shm algorithm=flat\n"
    "reduce_scatter,reduce_scatter_block  ranks<=16 total<=2K  shm algorithm=flat\n"
    "reduce_scatter,reduce_scatter_block  ranks>16 total<=16K  shm algorithm=tree\n"
    /* Slices share the folding out, once there are enough of them. */
    "reduce,allreduce      bytes<=16K            shm algorithm=tree\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  shm algorithm=sliced\n"
    "allgather,allgatherv                        shm algorithm=flat\n"
    "*                                           shm algorithm=pairs\n";

const char CROWDED_RULES[] =
    /* Each relay would wait for a turn, and shared folding would gain nothing. */
    "barrier                           shm algorithm=flat\n"
    "bcast             bytes<=8K       shm algorithm=flat\n"
    "reduce            ranks<=16       shm algorithm=flat\n"
    "reduce,allreduce  total<=32K      shm algorithm=flat\n"
    "reduce,allreduce  ranks>2         shm algorithm=tree\n";
