#!/bin/bash
# collshim run: what passes through it, and how it finds the library.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

job=("$TEST_MPIEXEC" -n 2 "$TEST_BUILD/collshim-bench" --collectives bcast --sizes 64 --calls 5)

echo "arguments, streams and the exit status pass through"
[[ $(collshim run -- printf '[%s]' 'a b' '' -- --help '*' 2>/dev/null) == '[a b][][--][--help][*]' ]]
[[ $(echo typed | collshim run -- cat 2>/dev/null) == typed ]]
expect_status 42 collshim run -- sh -c 'exit 42'
expect_status 137 collshim run -- sh -c 'kill -KILL $$'

echo "signals reach the job, which decides the status"
for signal in TERM USR1 HUP; do
    env --default-signal collshim run -- \
        sh -c "trap 'exit 9' $signal; touch ready; while sleep 0.02; do :; done" 2>"$out" &
    await test -e ready
    stop_with $signal $! 9
    rm ready
done

echo "it warns when nothing was intercepted, and only then"
expect_status 0 collshim run -- true
expect_text '^collshim: warning: nothing was intercepted' "$out"
expect_status 0 collshim run -- "${job[@]}"
expect_no_text '^collshim' "$out"
expect_files ""

echo "options become settings"
echo 'bcast ring' >site.rules
expect_status 0 collshim run --rules site.rules --node-map 0,1 --report ../report.json -- \
    env -C / "${job[@]}"
expect_strategy bcast ring
expect_report '.nodes == 2'
COLLSHIM_BCAST=ring expect_status 0 collshim run --profile -- "${job[@]}"
expect_text 'bcast +native' "$out"

echo "a command that only queues the job gets no warning"
mkdir "$scratch/bin"
for name in sbatch qsub bsub flux; do
    ln -s "$(type -P printenv)" "$scratch/bin/$name"
done
for command in sbatch "$scratch/bin/qsub" bsub 'flux batch' 'env A=1 sbatch'; do
    read -ra words <<<"$command"
    batch=1 PATH=$scratch/bin:$PATH expect_status 0 collshim run -- "${words[@]}" LD_PRELOAD
    expect_text 'libcollshim\.so' "$out"
    expect_no_text '^collshim' "$out"
done
PATH=$scratch/bin:$PATH expect_status 0 collshim run -- sh -c 'cd . && bsub</dev/null'
expect_no_text '^collshim|^COLLSHIM_WITNESS' "$out"
expect_status 0 collshim run -- echo sbatch
expect_text 'nothing was intercepted' "$out"

echo "%j, %h and %% are filled in, but not in the current folder's name"
mkdir -p '100%j%%/job-77' '100%j%%/5%'
(
    cd '100%j%%' || exit
    SLURM_JOB_ID=77 COLLSHIM_LEARN=5%%/%j.rules \
        expect_status 0 collshim run --report 'job-%j/%h-%%j.json' -- env -C / "${job[@]}"
    expect_json "job-77/$(uname -n)-%j.json" '.ranks == 2'
    [[ -f 5%/77.rules ]] || fail "no rules were learnt"
    expect_no_text '^collshim' "$out"
)

echo "a moved installation finds its own library, even with a space in its path"
prefix="$scratch/moved tree"
mkdir -p "$prefix/$1" "$prefix/$2"
cp "$TEST_BUILD/collshim" "$prefix/$1"
ln -s "$prefix/$1/collshim" linked
expect_failure 'cannot find libcollshim.so' ./linked run -- true
cp "$shim" "$prefix/$2"
expect_status 0 ./linked run -- cat /proc/self/maps
expect_text "moved tree/$2/libcollshim.so" "$out"
