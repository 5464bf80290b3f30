#!/usr/bin/env bash
# The page of collshim report, as Chromium sees it.
# shellcheck source=tests/profile/common.sh
. "$TEST_SOURCE/tests/profile/common.sh"
# shellcheck source=tests/browser.sh
. "$TEST_SOURCE/tests/browser.sh"

# The markup goes through the library's JSON too, as the program's name and in a setting.
export MARKUP="<img src=x onerror=alert(1)>' onclick='x\" &lt; \\ %n \$s é"
cd "$scratch"
cp "$late" "$MARKUP"
# shellcheck disable=SC2016 # the job expands it
COLLSHIM_WITNESS=$MARKUP$'\xff' launch 2 sh -c 'exec "./$MARKUP" allreduce 1 0 5'
jq --slurpfile old "$TEST_SOURCE/tests/profile/first-release.json" '.seconds = 10
    | .rows = ($old[0].rows | map(. + {wait_seconds: (.seconds / 4), min_seconds: 0, max_seconds: (.seconds * 2)}))
    | .sites += [.sites[0] + {function: "_ZN4GridIiEltERKS0_", object: "gone"},
                 .sites[0] + {function: ("</table><script>" + env.MARKUP), object: "gone"}]' "$report" >edited.json
collshim report edited.json --html page.html >"$output"
inspect_page page.html "$TEST_SOURCE/tests/profile/inspect.js"

expect_facts '.sites[0][0] == "make_call" and (.sites[1][1] | endswith("tests/profile/late.c"))'
expect_facts '.sites[2][0] == "Grid<int>::operator<(Grid<int> const&)"'
expect_facts '.sites[4][0] == "</table><script>" + env.MARKUP'
expect_facts '.job | contains("./" + env.MARKUP + "\n") and contains("COLLSHIM_WITNESS=" + env.MARKUP + "?")'
expect_facts '.rows == ["allreduce", "comm_split", "bcast"] and (.title | test("at most 19%"))'
expect_facts '.shares | [.[0] / .[1] - 3, .[2] / add - 0.65] | all(fabs < 0.05)'
expect_facts '.bars | [.[0] / .[1] - 3, .[0] / .[2] - 2] | all(fabs < 0.2)'
expect_facts '.spreads | .[0] / .[2] - 4 | fabs < 0.3'
