#!/bin/bash
# A bad setting ends the job at the start, with one message that names the cause.
# shellcheck source=tests/mpi/common.sh
. "$TEST_SOURCE/tests/mpi/common.sh"

# refuse PATTERN SETTING...
refuse() {
    local pattern=$1
    shift
    expect_failure "$pattern" launch 2 "$@" "$program" brief
    ! grep -q '^calls ' "$scratch/failure.txt" || fail "the program ran on"
}

refuse 'COLLSHIM_BCAST.*rign.*ring' COLLSHIM_BCAST=rign
refuse 'COLLSHIM_STRATEGY.*degree' "COLLSHIM_STRATEGY=tree degree=0"
refuse 'COLLSHIM_ALLREDUCE.*8Q' "COLLSHIM_ALLREDUCE=bytes<8Q ring"
refuse 'COLLSHIM_ALLTOALL.*tree' COLLSHIM_ALLTOALL=tree
refuse 'COLLSHIM_VERIFY.*maybe' COLLSHIM_VERIFY=maybe
refuse 'COLLSHIM_SHM_LIMIT.*lots' COLLSHIM_SHM_LIMIT=lots
refuse 'COLLSHIM_REPORT.*missing/report.json' "COLLSHIM_REPORT=$scratch/missing/report.json"
refuse 'COLLSHIM_NODE_MAP.*block:0' COLLSHIM_NODE_MAP=block:0
refuse 'COLLSHIM_NODE_MAP' COLLSHIM_NODE_MAP=0,1,2
refuse 'COLLSHIM_TORUS.*4x0' COLLSHIM_TORUS=4x0
refuse 'COLLSHIM_TORUS.*1x1.*2' COLLSHIM_TORUS=1x1 COLLSHIM_NODE_MAP=block:1
refuse 'COLLSHIM_WRAP' COLLSHIM_TORUS=2x2 COLLSHIM_WRAP=1,0,1

file=$scratch/settings.txt
refuse 'COLLSHIM_RULES.*settings.txt' "COLLSHIM_RULES=$file"
refuse 'COLLSHIM_TOPOLOGY.*settings.txt' "COLLSHIM_TOPOLOGY=$file"
printf '# comment\nbcast ring\nbcats ring\n' >"$file"
refuse 'settings.txt.*3.*bcats.*bcast' "COLLSHIM_RULES=$file"

# refuse_topology PATTERN LINE...
refuse_topology() {
    printf '%s\n' "${@:2}" >"$file"
    refuse "$1" "COLLSHIM_TOPOLOGY=$file" COLLSHIM_NODE_MAP=block:1
}

refuse_topology 'settings.txt.*node1' "torus 2x2" "node0 0 0"
refuse_topology 'node0.*node1|node1.*node0' "torus 2x2" "node0 1 1" "node1 1 1"
refuse_topology 'settings.txt.*node1' "torus 2x2" "node0 0 0" "node1 0 2"
