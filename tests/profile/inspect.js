const facts = {
  title: page.title,
  rows: all("#rows b", cell => cell.textContent),
  shares: all("#shares .bar", bar => box(bar).width),
  bars: all("#rows .bar", bar => box(bar).width),
  spreads: all(".spread", line => box(line).width),
  sites: all("#sites .function, #sites .place", cell => [cell.textContent, cell.title]),
  job: all("#job pre", element => element.textContent)[0],
};
