#include "policies/rules.h"

const char DEFAULT_RULES[] =
    "*          nodes=1                      shm\n"
    /* Without shared memory, a reduction must still give the same bits. */
    "allreduce  nodes=1 bytes<=8K            cache-tree lanes=1\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  nodes=1  cache-tree\n"
    "scan,exscan  nodes=1                    ring\n"

    /* A torus: few forwarding nodes on shortest paths while latency rules, then every link at
     * once. The border does not move with the size of the torus, as both costs grow with it. */
    "bcast,reduce       nodes>=2 axes>=1 bytes<2K  dimension-ordered radix=4\n"
    "allreduce,barrier  nodes>=2 axes>=1 bytes<2K  node-hypercube\n"
    "bcast,reduce,allreduce  nodes>=2 axes>=1      rectangle\n"
    "allgather,allgatherv    nodes>=2 axes>=1 total<2K  node-hypercube\n"
    "allgather,allgatherv    nodes>=2 axes>=1      rectangle\n"

    /* Switches. A node can start several short messages in the time that one takes to arrive, so
     * these fan out widely. Long ones cross each node's link once, or twice in an allreduce.
     * Reductions fold in pairs where they can, which leaves a race many ways to the same bits. */
    "bcast   nodes>=2 bytes<=256             topo-tree degree=8\n"
    "bcast   nodes>=2 bytes<4K               topo-tree degree=4\n"
    "bcast   nodes>=2 nodes<=8 bytes<=64K    topo-tree degree=4 segment=64K\n"
    "reduce  nodes>=2 bytes<=256             node-radix-k radix=8\n"
    "reduce  nodes>=2 bytes<4K               node-radix-k radix=4\n"
    "reduce  nodes>=2 nodes<=8 bytes<=128K   node-radix-k segment=60K\n"
    "bcast,reduce  nodes>=2 nodes<=8         node-ring segment=60K\n"
    "reduce  nodes>=2 bytes<=32K             node-radix-k\n"
    "bcast,reduce  nodes>=2                  double-tree\n"
    "allreduce  nodes=2 bytes<=128K          node-doubling segment=128K\n"
    "allreduce  nodes>=2 nodes<=8 ppn=1 bytes<=64K  node-doubling segment=64K\n"
    "allreduce  nodes>=2 bytes<=256          node-merge radix=8\n"
    "allreduce  nodes>=2 nodes<=8 bytes<=32K  node-merge radix=4 segment=32K\n"
    "allreduce  nodes>=2 bytes<2K            node-merge radix=4\n"
    "allreduce  nodes>=2 nodes<=8 bytes<=128K  node-radix-k segment=128K\n"
    "allreduce  nodes>=2 nodes<=16 bytes>=256K  node-radix-k radix=16\n"
    "allreduce  nodes>=2                     node-radix-k radix=8\n"
    "barrier    nodes>=3 nodes<=8            topo-tree degree=8\n"
    "barrier    nodes>=2 nodes<=16           node-hypercube\n"
    "barrier    nodes>=2                     node-bruck degree=7\n"
    "allgather,allgatherv  nodes>=2 nodes<=8 total<=128K  node-hypercube segment=128K\n"
    "allgather,allgatherv  nodes>=2 total<=128K  node-bruck degree=3\n"
    "allgather,allgatherv  nodes>=2 nodes<=16  node-ring\n"
    "reduce_scatter,reduce_scatter_block  nodes>=2 nodes<=16 total>=256K  node-radix-k radix=16\n"
    "allgather,allgatherv,reduce_scatter,reduce_scatter_block  nodes>=2  node-radix-k radix=8\n"
    "alltoall,gather,scatter  nodes>=2 nodes<=64 ppn>=2 bytes<=8K  bundled\n"
    "alltoallv,alltoallw      nodes>=2 nodes<=64 ppn>=2 ranks>4    bundled\n"
    "scatter    nodes>=2 nodes<=64 bytes>8K  flat\n"
    /* Forwarding pays only for many short blocks. */
    "gather     nodes>=2 ranks<=32           flat\n"
    "gather     nodes>=2 bytes>8K            flat\n"

    /* What is left of the reductions has a non-commutative operation or must be reproducible. */
    "allreduce  nodes>=2 bytes<=8K           merge radix=4\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  radix-k\n"
    "scan,exscan                             native\n"
    "scan,exscan                             ring\n"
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
    "scan,exscan           ranks<=16 total<=8K   shm algorithm=flat\n"
    "scan,exscan                                 shm algorithm=chain\n"
    "*                                           shm algorithm=pairs\n";

const char CROWDED_RULES[] =
    /* Each relay would wait for a turn, and shared folding would gain nothing. */
    "barrier                           shm algorithm=flat\n"
    "bcast             bytes<=8K       shm algorithm=flat\n"
    "reduce            ranks<=16       shm algorithm=flat\n"
    "reduce,allreduce  total<=32K      shm algorithm=flat\n"
    "reduce,allreduce  ranks>2         shm algorithm=tree\n";

const char CANDIDATE_RULES[] =
    "*  native\n"

    "bcast,barrier,reduce,allreduce  nodes=1 ranks<=64  shm algorithm=flat\n"
    "reduce_scatter,reduce_scatter_block  nodes=1 ranks<=16  shm algorithm=flat\n"
    "bcast,barrier,reduce,allreduce,reduce_scatter,reduce_scatter_block  nodes=1 ranks>2"
    "  shm algorithm=tree\n"
    "reduce,allreduce  nodes=1 bytes>4K  shm algorithm=sliced\n"
    "reduce_scatter,reduce_scatter_block  nodes=1 total>2K  shm algorithm=sliced\n"
    "allgather,allgatherv  nodes=1 bytes>32K  shm algorithm=flat\n"
    "allgather,allgatherv  nodes=1 bytes>32K  shm algorithm=pairs\n"
    "scan,exscan  nodes=1 ranks>2 bytes<=8K  shm algorithm=flat\n"
    "scan,exscan  nodes=1 ranks>2 bytes<=8K  shm algorithm=chain\n"
    "*  nodes=1 bytes>8K bytes<=256K  shm chunk=32K\n"
    "*  nodes=1 bytes>128K            shm chunk=8K\n"

    /* Few messages, for links on which each costs processor time... */
    "bcast  nodes>=2                  topo-tree degree=8 segment=8M\n"
    "bcast  nodes>=3                  node-hypercube segment=8M\n"
    "reduce  nodes>=2                 node-radix-k radix=8 segment=8M\n"
    "reduce  nodes>=3                 node-radix-k segment=8M\n"
    "allreduce  nodes>=2              node-merge radix=8 segment=8M\n"
    "allreduce  nodes>=3 bytes<=256K  node-merge segment=256K\n"
    "allreduce  nodes>=2 bytes<=256K  node-doubling segment=256K\n"
    "allreduce  nodes>=3 bytes<=1K    node-doubling radix=4\n"
    "allreduce  nodes>=3 bytes>2K     node-radix-k segment=8M\n"
    "allreduce  nodes>=2 bytes>2K     node-radix-k radix=8 segment=8M\n"
    "barrier  nodes>=2                topo-tree degree=8\n"
    "barrier  nodes>=2                node-hypercube\n"
    "barrier  nodes>=3                node-bruck degree=3\n"
    "allgather,allgatherv  nodes>=2   node-hypercube segment=24M\n"
    "allgather,allgatherv  nodes>=3   node-bruck degree=7 segment=24M\n"
    "allgather,allgatherv  nodes>=3 total>32K  node-ring segment=24M\n"
    "reduce_scatter,reduce_scatter_block  nodes>=2  node-radix-k radix=8 segment=8M\n"
    "reduce_scatter,reduce_scatter_block  nodes>=3  node-radix-k segment=8M\n"
    /* ...and pipelines, for links that are slow. */
    "bcast,reduce  nodes>=3 bytes>4K bytes<=1M  double-tree segment=16K\n"
    "bcast,reduce  nodes>=3 bytes>1M            double-tree segment=60K\n"
    "bcast,reduce  nodes>=2 nodes<=16 bytes>16K  node-ring segment=16K\n"
    "bcast,reduce  nodes>=2 nodes<=16 bytes>256K  node-ring segment=256K\n"
    "bcast  nodes>=3 bytes>64K        node-hypercube segment=60K\n"
    "reduce  nodes>=2 bytes>16K bytes<=128K  node-radix-k segment=16K\n"
    "allreduce  nodes>=2 bytes>64K    node-merge segment=60K\n"
    "allreduce  nodes>=2 nodes<=16 bytes>32K  node-radix-k radix=16 segment=32K\n"
    "allreduce  nodes>=2 nodes<=16 bytes>256K  node-radix-k radix=16 segment=128K\n"
    "allreduce,reduce_scatter,reduce_scatter_block  nodes>=3 nodes<=64 total>512K  node-ring\n"
    "allgather,allgatherv  nodes>=2 nodes<=16 total>64K  node-ring segment=64K\n"
    "allgather,allgatherv  nodes>=2 total>1M   node-ring segment=1M\n"

    "alltoall,alltoallv,alltoallw  nodes>=2  pairwise\n"
    "alltoall,alltoallv,alltoallw  nodes>=2 ranks>4  pairwise degree=2\n"
    "alltoall,gather,scatter  nodes>=2 ppn>=2 bytes<=8K  bundled\n"
    "alltoallv,alltoallw  nodes>=2 ppn>=2  bundled\n"
    "alltoall  nodes>=2 ppn>=2 bytes<=16K    node-pairwise segment=8M\n"
    "alltoall  nodes>=2 bytes<=1K     bruck\n"
    "gather,gatherv,scatter,scatterv  nodes>=2  flat\n"
    "neighbor_allgather,neighbor_allgatherv,neighbor_alltoall,neighbor_alltoallv,neighbor_alltoallw"
    "  nodes>=2  pairwise\n"
    "scan,exscan  nodes>=2            hypercube segment=8M\n"
    "scan,exscan  nodes>=2            ring segment=60K\n"

    /* For operations that must fold in rank order. */
    "allreduce  nodes>=2 bytes<=64K   doubling segment=64K\n"
    "reduce,allreduce,reduce_scatter,reduce_scatter_block  nodes>=2  radix-k radix=8 segment=8M\n";
