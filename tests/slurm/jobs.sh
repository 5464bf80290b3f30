#!/usr/bin/env bash
# Jobs under a real Slurm on four test hosts. Arguments name the checks to run; the default is all.
# shellcheck disable=SC2016 # the jobs' shells expand what is in single quotes
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

PATH=$PATH:/usr/sbin
require slurmctld slurmd srun munged
cluster=$TEST_SOURCE/tests/slurm/cluster set=slurm$$ job=$TEST_BUILD/tests/process/job
output=$scratch/output
cd "$scratch"

# Slurm decides where ranks go.
unset OMPI_MCA_rmaps_base_oversubscribe PRTE_MCA_rmaps_default_mapping_policy HYDRA_IFACE
# A killed Open MPI leaves its own segments behind, so they go elsewhere than the shim's.
export OMPI_MCA_btl_vader_backing_directory=$scratch OMPI_MCA_btl_sm_backing_directory=$scratch
pmi=--mpi=pmix
[[ $TEST_MPI == openmpi ]] || pmi=--mpi=pmi2

settings=("LD_PRELOAD=$preload" "COLLSHIM_REPORT=$report" COLLSHIM_VERBOSE=1
    'COLLSHIM_BCAST=bytes<=1K topo-tree degree=3; ring segment=64K')

clean_up() {
    if (($? != 0)); then
        "$cluster" logs $set
        grep -av 'built-in rule' "$output" || true
    fi >&2
    "$cluster" stop $set
    rm -rf "$scratch"
}

slurm() {
    timeout -k 5 60 "$cluster" run $set "$@" </dev/null
}

# await WHAT COMMAND...: until the command succeeds.
await() {
    local deadline=$((SECONDS + 40))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "waited in vain for $1"
        sleep 0.2
    done
}

queue_is_empty() {
    local queue
    queue=$(slurm squeue --noheader) && [[ -z $queue ]]
}

# submit SCRIPT [OPTION...]: by default for six ranks on four nodes. Sets `id`.
submit() {
    rm -f "$report" "$output"
    printf '#!/bin/bash\nset -e\n%s\n' "$1" >script
    id=$(slurm sbatch --parsable --output="$output" --open-mode=append -N 4 -n 6 "${@:2}" script)
}

# expect_end STATE: of the last job, or of all the tasks of its array.
expect_end() {
    await "the end of job $id" queue_is_empty
    local states
    states=$(slurm squeue --noheader --states=all --jobs="$id" --format=%T | sort -u)
    [[ $states == "$1" ]] || fail "job $id ended as $states, not $1"
}

batch() {
    submit "$@"
    expect_end COMPLETED
}

# The shim and its settings reached the ranks, and each node's own switch reached the shim.
expect_whole_job() {
    expect_report '.ranks == 6 and .nodes == 4'
    expect_strategy bcast topo-tree 1
    expect_strategy bcast ring 2
    expect_rerouted allreduce allgather barrier
    expect_text '2 levels of switches \(from SLURM_TOPOLOGY_ADDR\)' "$output"
    local nodes
    nodes=$(grep -ao 'host. under [a-z.]*' "$output" | tr '\n' ,)
    [[ $nodes == 'host2 under top.even,host4 under top.even,host1 under top.odd,host3 under top.odd,' ]] ||
        fail "the nodes are not grouped by switch: $nodes"
}

check_srun() {
    slurm env "${settings[@]}" srun $pmi -N 4 -n 6 --distribution=cyclic "$job" >"$output" 2>&1
    expect_whole_job
}

check_mpirun_under_sbatch() {
    batch "env ${settings[*]@Q} ${TEST_MPIEXEC@Q} ${job@Q}"
    expect_whole_job
}

check_srun_that_exports_nothing() {
    rm -f "$report"
    slurm srun $pmi -N 4 -n 6 --export=NONE /usr/bin/env "${settings[@]}" "$job" >"$output" 2>&1
    expect_whole_job
}

# The shim is named as a user would name it, and only srun can find it. MINE must stay behind.
check_srun_under_sbatch_that_exports_nothing() {
    batch "env ${settings[*]@Q} LD_LIBRARY_PATH=${TEST_BUILD@Q} LD_PRELOAD=libcollshim.so MINE=1 \
           srun $pmi ${job@Q} work 'run:test -z \"\$MINE\"'" --export=NONE
    expect_whole_job
}

check_srun_under_sbatch_that_exports_a_list() {
    batch "env ${settings[*]@Q} srun $pmi ${job@Q} work 'run:test \"\$MINE\" = 1'" --export=MINE=1
    expect_whole_job
}

check_mpirun_under_sbatch_that_exports_nothing() {
    # Without this, Open MPI 5 cannot find its own daemons.
    local first=
    ! "$TEST_MPIEXEC" --version | grep -q 'Open MPI) [5-9]' || first='unset SLURM_EXPORT_ENV;'
    batch "$first env ${settings[*]@Q} ${TEST_MPIEXEC@Q} ${job@Q}" --export=NONE
    expect_whole_job
}

# Task N runs the workload N times, so a report shows whose it is.
check_job_array() {
    batch "echo \$SLURM_JOB_ID >task\$SLURM_ARRAY_TASK_ID
           LD_PRELOAD=${preload@Q} COLLSHIM_REPORT=array-%j.json COLLSHIM_BCAST=ring \
               srun $pmi ${job@Q} \$(yes work | head -n \$SLURM_ARRAY_TASK_ID)" --array=1-3 -N 2 -n 2
    local task
    for task in 1 2 3; do
        report=array-$(<task$task).json expect_strategy bcast ring $((3 * task))
    done
}

# Submits a job that calls collectives for a minute, and waits until it uses shared memory.
start_long_job() {
    rm -f started
    local first='run:grep -q /dev/shm/ /proc/$PPID/maps && touch started'
    submit "for _ in {1..600}; do steps+=(work 'run:sleep 0.1'); done
            env ${settings[*]@Q} srun $pmi ${job@Q} work ${first@Q} \"\${steps[@]}\""
    await "the job to start" test -e started
}

# cancel OPTION...: nothing of the job may stay on any host.
cancel() {
    slurm scancel "$@" "$id"
    expect_end CANCELLED
    local left
    left=$(slurm srun --mpi=none -N 4 --label ls -A /dev/shm)
    [[ -z $left ]] || fail "something is left in /dev/shm: $left"
}

report_has_calls() {
    [[ -s $report ]] && jq -e 'any(.rows[]; .calls > 0)' "$report" >/dev/null
}

# expect_partial_report OPTION...: of a job that scancel ends with those options.
expect_partial_report() {
    start_long_job
    await "a report from the running job" report_has_calls
    cancel "$@"
    expect_report '.partial == true and .ranks == 6 and calls(.strategy != "native") > 0'
}

check_scancel() {
    expect_partial_report
    expect_partial_report --signal=KILL
}

(($#)) || set -- srun mpirun_under_sbatch srun_that_exports_nothing \
    {srun,mpirun}_under_sbatch_that_exports_nothing srun_under_sbatch_that_exports_a_list \
    job_array scancel

"$cluster" start $set
trap clean_up EXIT
for check; do
    echo "== $check ($SECONDS s)"
    "check_$check"
done
