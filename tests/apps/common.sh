# shellcheck shell=bash
# Runs an application under several settings, in a scratch folder that holds the inputs.
# shellcheck source=tests/lib.sh
. "$TEST_SOURCE/tests/lib.sh"

export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
cp "$TEST_SOURCE"/tests/apps/inputs/* "$scratch"
cd "$scratch"

# expect_near WHAT VALUE EXPECTED TOLERANCE
expect_near() {
    jq -en "$2 - ($3) | fabs <= $4" >/dev/null || fail "$1 is '$2', not $3"
}

# Of the calls that could be rerouted, and that the library has not won in a race: constructors and communicators of one rank are left out.
expect_mostly_rerouted() {
    local counted='.comm_size > 1 and (.collective | test("^(comm|cart|intercomm)_") | not)'
    counted+=' and (.reason | test("measured") | not)'
    expect_report "calls($counted and .strategy != \"native\") > 0.9 * calls($counted)"
    jq -r "[.rows[] | select($counted)] | \"rerouted \(map(select(.strategy != \"native\").calls)
        | add) of \(map(.calls) | add) calls\"" "$report"
}

# under_all_settings CHECK PROGRAM...: runs the program on four ranks, with nothing set and then
# with named strategies on pretend nodes. After each run, CHECK examines the file `output`.
under_all_settings() {
    local check=$1 setting strategy nodes
    shift
    launch 4 "$@" >output
    $check
    expect_mostly_rerouted

    for setting in "node-tree 0,1,1,0" "hypercube cyclic:2" "ring 0,0,0,1" "rectangle block:1"; do
        read -r strategy nodes <<<"$setting"
        COLLSHIM_STRATEGY=$strategy COLLSHIM_NODE_MAP=$nodes launch 4 "$@" >output
        $check
        expect_strategy bcast "$strategy"
        expect_strategy allreduce "$strategy"
    done
}
