# shellcheck shell=bash
# Looking at a page in Chromium. Source it after lib.sh.

require chromium
chromium --version >/dev/null 2>&1 || skip "chromium does not start"

# expect_facts FILTER: the jq filter must be true of what inspect_page found.
expect_facts() {
    jq -e "$1" facts.json >/dev/null || fail "$(<facts.json) does not satisfy: $1"
}

# inspect_page PAGE SCRIPT: the script defines `facts`, and may use `page`, `all` and `box`. The
# page itself must fit its window, and be unable to run or fetch anything.
inspect_page() {
    cat >inspect.html <<END
<!DOCTYPE html>
<meta charset=utf-8>
<pre id=facts></pre>
<iframe src=$1 width=1200 height=900></iframe>
<script>
onload = () => {
  const page = frames[0].document;
  const all = (selector, take) => [...page.querySelectorAll(selector)].map(take);
  const box = element => element.getBoundingClientRect();
  $(<"$2")
  facts.tags = [...new Set(all("*", element => element.localName))];
  facts.attributes = [...new Set(all("*", element => element.getAttributeNames()).flat())];
  facts.overflows = page.documentElement.scrollWidth > page.documentElement.clientWidth;
  document.getElementById("facts").textContent =
      JSON.stringify(facts).replace(/[<>&]/g, sign => "\\\\u00" + sign.charCodeAt(0).toString(16));
};
</script>
END
    local as_root=()
    ((EUID != 0)) || as_root=(--no-sandbox)
    HOME=$PWD timeout 100 chromium --headless "${as_root[@]}" --disable-gpu --disable-dev-shm-usage \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --allow-file-access-from-files --dump-dom "file://$PWD/inspect.html" 2>chromium.log |
        sed -n 's/.*<pre id="facts">\(.*\)<\/pre>.*/\1/p' >facts.json
    [[ -s facts.json ]] || fail "Chromium gave nothing: $(<chromium.log)"
    expect_facts '.tags | any(IN("script", "img", "iframe", "link")) | not'
    expect_facts '(.attributes | any(test("^(on|src|href)")) | not) and (.overflows | not)'
    ! grep -E 'url\(|@import' "$1" || fail "the page refers to another file"
}
