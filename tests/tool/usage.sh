#!/bin/bash
# Help, and bad input: one message that names the cause, before any job starts.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

expect_status 0 collshim --version
expect_text '^collshim [0-9]+\.[0-9]+\.[0-9]+$' "$out"
expect_status 2 collshim
for command in run ab tune plan list; do
    collshim --help | expect_text "^  $command " -
    expect_status 0 collshim $command --help
    expect_text "^  collshim $command" "$out"
    expect_text '^Exit status' "$out"
    sed -En 's/^ {2}(-., | {4})--([a-z-]+).*/\2/p' "$out" | while read -r option; do
        expect_text "--$option\\b" "$TEST_SOURCE/docs/ab-testing.md"
        expect_text "\\\\-\\\\-${option//-/\\\\-}\\b" "$TEST_SOURCE/docs/man/collshim.1"
    done
done

# refused PATTERN ARGUMENT...
refused() {
    expect_failure "$1" collshim "${@:2}"
    expect_status "${STATUS:-2}" collshim "${@:2}"
    expect_files ""
}
job=(-- touch started)
echo 'bcast rong' >"$scratch/bad.rules"

refused "unknown command 'compare'" compare
refused "unknown option '--fast'" list --fast
refused "unknown option '-p'.*after '--'" ab mpirun -p 4 ./app
refused "unexpected 'mpirun'" run mpirun ./app
refused '--runs needs a value' ab --runs "${job[@]}"
for command in run ab 'tune -o site.rules'; do
    read -ra words <<<"$command"
    refused 'no command to run' "${words[@]}"
    STATUS=127 refused "cannot run 'mpirnu'" "${words[@]}" -- mpirnu -np 2
    STATUS=127 refused 'not an executable' "${words[@]}" -- "$scratch/bad.rules"
    COLLSHIM_TORUS=4x0 refused COLLSHIM_TORUS "${words[@]}" "${job[@]}"
done

COLLSHIM_BCAST=rong refused "COLLSHIM_BCAST.*'rong'" run "${job[@]}"
refused "degree=0" run --strategy 'tree degree=0' "${job[@]}"
refused "bad.rules:1.*'rong'" run --rules "$scratch/bad.rules" "${job[@]}"
refused 'ending in .json' run --report report.txt "${job[@]}"
refused "cannot write 'absent/report.json'" run --report absent/report.json "${job[@]}"
refused "cannot write 'absent%/%j.json'" run --report absent%%/%j.json "${job[@]}"
COLLSHIM_LEARN=absent/job.rules refused "COLLSHIM_LEARN: cannot write" run "${job[@]}"
COLLSHIM_BCASTT=ring expect_status 0 collshim run -- true
expect_text 'did you mean COLLSHIM_BCAST\?' "$out"

refused "variant 'rong'.*valid: auto" ab off rong "${job[@]}"
refused "cannot read .*absent.rules" ab off absent.rules "${job[@]}"
refused "bad.rules:1" ab off "$scratch/bad.rules" "${job[@]}"
refused 'did you mean COLLSHIM_BCAST' ab off COLLSHIM_BCATS=ring "${job[@]}"
refused "no '=value'" ab off COLLSHIM_BCAST "${job[@]}"
refused 'empty' ab off '' "${job[@]}"
refused "--runs: '0'" ab --runs 0 "${job[@]}"
refused "--timeout: 'soon'" ab --timeout soon "${job[@]}"
refused "--metric: '\\('" ab --metric '(' "${job[@]}"
refused 'needs --metric' ab --higher-is-better "${job[@]}"
refused '--tolerance needs --check' ab --tolerance 1e-9 "${job[@]}"
for tolerance in '' -1 5 1% nan; do
    refused "--tolerance: '$tolerance'" ab --check E --tolerance "$tolerance" "${job[@]}"
done
refused '--output needs --metric or --check' ab --output run.log "${job[@]}"
refused "--output: '.' is not a regular file" ab --check E --output . "${job[@]}"
refused "--output: cannot use ''" ab --check E --output '' "${job[@]}"
refused '--json: cannot write' ab --json absent/ab.json "${job[@]}"
refused '--html: cannot write.*directory' ab --html . "${job[@]}"

refused 'name the rules file' tune "${job[@]}"
refused '-o: cannot write' tune -o "$scratch/bad.rules/site.rules" "${job[@]}"
refused "--time: '-5'" tune -o site.rules --time -5 "${job[@]}"
refused "unknown collective 'scam'" tune -o site.rules --collectives bcast,scam "${job[@]}"
refused "cannot read 'absent.json'" tune -o site.rules --for absent.json "${job[@]}"
head='{"format": 1, "ranks": 2, "nodes": 1, "rows":'
row='"collective": "bcast", "strategy": "shm", "max_bytes": 8, "calls": 1, "seconds": 1'
while IFS='|' read -r cause text; do
    echo "$text" >"$report"
    refused "$cause" tune -o site.rules --for "$report" "${job[@]}"
done <<END
not a report.*line|$head [{$row
not a report.*object|[]
not a report.*format is 2|${head/1/2} []}
not a report.*row 1.*comm_size|$head [{$row}]}
not a report.*out of range|$head [{$row, "comm_size": -2}]}
no call that could be tuned|$head []}
END

refused 'name a strategy' plan --ranks 4
refused "unknown strategy 'rong'" plan rong --ranks 4
refused 'number of ranks' plan tree
refused "--root: '4'.* 0 to 3" plan tree --ranks 4 --root 4
refused "--bytes: 'lots'" plan tree --ranks 4 --bytes lots
refused 'does not serve alltoall' plan tree --ranks 4 --collective alltoall
refused 'holds 64 nodes' plan tree --ranks 8 --torus 4x4x4
refused 'at least as many ranks' plan tree --ranks 2 --nodes 3
refused 'shm .*no plan' plan shm --ranks 4
refused 'the limit is' plan tree --ranks 2000000000
refused 'above 1024' plan ring --ranks 50000 --collective allgather
