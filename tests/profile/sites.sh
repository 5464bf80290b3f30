#!/usr/bin/env bash
# Call sites are the program's own, and the tool finds their function, file and line.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"

# line_of TEXT FILE
line_of() {
    grep -nF -- "$1" "$TEST_SOURCE/tests/profile/$2" | cut -d: -f1
}

cp "$late" "$scratch/late"
for strategy in native auto; do
    COLLSHIM_STRATEGY=$strategy launch 2 "$scratch/late" allreduce 1 0 50
    collshim report "$report" >"$output"
    expect_text "make_call +late.c:$(line_of '/* the site */' late.c) +allreduce +50 " "$output"
done

echo "a program that has been rebuilt or removed gives no wrong line"
cp "$TEST_BUILD/collshim" "$scratch/late"
expect_text '\? +late\+0x[0-9a-f]+ +allreduce' <(collshim report "$report")
rm "$scratch/late"
expect_text '\? +late\+0x[0-9a-f]+ +allreduce' <(collshim report "$report")

require "$(wrapper mpifort)"
"$(wrapper mpifort)" -g -o "$scratch/sites" "$TEST_SOURCE/tests/profile/sites.f90"
launch 2 "$scratch/sites"
collshim report "$report" >"$output"
expect_text "often +sites.f90:$(line_of 'seven times' sites.f90) +barrier +7 " "$output"
expect_text "sites +sites.f90:$(line_of '! once' sites.f90) +barrier +1 " "$output"
