const facts = {
  title: page.title,
  command: page.querySelector("#command").textContent,
  names: all("#summary .name", cell => cell.textContent),
  verdicts: all(".verdict", cell => cell.textContent),
  second: Object.fromEntries(all("#summary th", (heading, column) =>
      [heading.textContent.trim(), page.querySelector("#summary .v1").cells[column].innerText])),
  failure: all(".failure h2, .failure pre", element => element.textContent),
  unity: box(page.querySelector(".unity")).left,
  intervals: all(".interval", line => [box(line).left, box(line).right]),
  runs: all("#runs g", series => [...series.querySelectorAll(".run")].map(dot => box(dot).top)),
  bars: all(".bar", bar => box(bar).width),
};
