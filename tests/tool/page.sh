#!/bin/bash
# The page of collshim ab, as Chromium sees it.
# shellcheck source=tests/tool/common.sh
. "$TEST_SOURCE/tests/tool/common.sh"

# shellcheck source=tests/browser.sh
. "$TEST_SOURCE/tests/browser.sh"

export RUN_LOG=$scratch/runs

# Markup and format directives, in a variant's name, the command line, a pattern and the output.
export MARKUP="</pre></title><img src=x onerror=alert(1)><script>alert(2)<\\/script>' onclick='x &lt; %n \$s é"
rules="'\"><img src=x onerror=alert(3)>.rules"
echo 'bcast ring' >"$rules"
# shellcheck disable=SC2016 # the job expands it
expect_status 1 collshim ab --runs 5 --html ab.html --json ab.json \
    --metric 'step time: ([0-9]+)|<iframe>' off auto ring tree "$rules" -- \
    pretend-app tree 1 'printf "%s\n\xff\x00\e[2J" "$MARKUP"; exit 1' "$MARKUP"
expect_json ab.json '.command[-1] == env.MARKUP'
expect_no_text $'\e' "$out"

inspect_page ab.html "$TEST_SOURCE/tests/tool/inspect.js"

echo "users' text stays text, and nothing can run or be fetched"
RULES=$rules expect_facts '.names == ["off", "auto", "ring", "tree", env.RULES]'
expect_facts '.failure[1] | endswith(env.MARKUP + "\n???[2J")'
[[ $(jq -r .command facts.json | xargs printf '%s\n' | tail -n 1) == "$MARKUP" ]] ||
    fail "the command on the page is not the one that ran"

echo "the plots show the data"
expect_facts '.verdicts == ["baseline", "faster", "slower", "failed", "no difference"]'
expect_facts '.title == "auto is 2.00x as fast as off"'
expect_facts '.second | [.Variant, .Verdict, .["Speed-up"], .Metric, .["In collectives"],
    .Rerouted] == ["auto", "faster", "2.00x", "505", "600 us", "75%"]'
# On the logarithmic axis, 0.25 is twice as far from 1 as 2 is.
# shellcheck disable=SC2016 # a variable of jq
expect_facts '.unity as $one | .intervals | map(add / 2 - $one) | .[2] / .[1] + 2 | fabs < 0.05'
expect_facts '.runs | map(length) == [5, 5, 5, 0, 5]'
expect_facts '.runs | (.[2] | max) < (.[0] | min) and (.[0] | max) < (.[1] | min)'
expect_facts '.bars | [.[0] / .[1] - 2, .[2] / .[0] - 4] | all(fabs < 0.05)'
