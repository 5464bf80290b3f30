# Turns timings into speed-ups. Input: collshim-bench's JSON lines, each with a `variant` and a
# `round` added; the variant "shim" is compared with all the others.
#   $named   the peers that get a column of their own, joined by commas
#   $cores   optional: only the timings on "near" cores, or on "far" ones
#   $layout  "grid" (collectives by sizes), "rows" (a line a cell, with times) or "plot" (for plot.jq)

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def geometric_mean: map(log) | add / length | exp;
def in_order: reduce .[] as $item ([]; if index([$item]) then . else . + [$item] end);

def right($width): tostring | " " * ([$width - length, 1] | max) + .;
def left($width): . + " " * ([$width - length, 1] | max);
def fixed($digits):
  (. * pow(10; $digits) | round + pow(10; $digits + 9) | tostring) as $padded
  | ($padded[1:10] | tonumber | tostring) + (if $digits > 0 then "." + $padded[10:] else "" end);
def microseconds: . * 1e6 | fixed(if . < 1 then 3 elif . < 100 then 2 elif . < 1000 then 1 else 0 end);
def speedup: if . then fixed(2) else "-" end;
def size:
  if . == 0 then "-" elif . % 1048576 == 0 then "\(. / 1048576)M"
  elif . % 1024 == 0 then "\(. / 1024)K" else tostring end;

# A speed-up is the median over rounds of a ratio within one round, which cancels slow drift. Where
# the timings were chosen by the distance of the cores, rounds have gaps, and it is a ratio of medians.
def cell:
  map(select(.variant == "shim")) as $shim
  | select($shim != [])
  | (map(select(.variant != "shim")) | group_by(.variant) | map({
      name: .[0].variant,
      seconds: (map(.seconds) | median),
      speedup: (if $ARGS.named.cores then (map(.seconds) | median) / ($shim | map(.seconds) | median)
                else [.[] as $peer | $shim[] | select(.round == $peer.round) | $peer.seconds / .seconds] | median end)
    })) as $peers
  | select($peers != [])
  | $shim[0] + {seconds: ($shim | map(.seconds) | median),
                peers: (INDEX($peers[]; .name) + {best: ($peers | min_by(.speedup))})};

def summary($peer):
  map(select(.peers[$peer])) | select(. != [])
  | min_by(.peers[$peer].speedup) as $worst
  | "against \($peer): geometric mean \(map(.peers[$peer].speedup) | geometric_mean | speedup)x, "
    + "lowest \($worst.peers[$peer].speedup | speedup)x (\($worst.collective) \($worst.bytes | size))";

def grid($peer):
  select(. != []) | . as $cells | (map(.bytes) | unique | if length > 1 then . - [0] else . end) as $sizes
  | ("against \($peer)" | left(21)) + ($sizes | map(size | right(8)) | add) + ("mean" | right(8)),
    ((map(.collective) | in_order)[] as $name
     | $cells | map(select(.collective == $name and .peers[$peer])) | select(. != [])
     | INDEX(.[]; .bytes) as $row
     | ($name | left(21))
       + ($sizes | map($row[tostring].peers[$peer].speedup | speedup | right(8)) | add)
       + (map(.peers[$peer].speedup) | geometric_mean | speedup | right(8))),
    "";

def rows($columns):
  ("collective" | left(21)) + ("bytes" | right(8)) + ("shim us" | right(11))
    + ($columns | map(. + " us" | right(13) + ("ratio" | right(8))) | add),
  (.[] | .peers as $peers
   | (.collective | left(21)) + (.bytes | size | right(8)) + (.seconds | microseconds | right(11))
     + ($columns | map($peers[.] | (.seconds | if . then microseconds else "-" end | right(13))
                                   + (.speedup | speedup | right(8))) | add)
     + (if $columns[-1] == "best" then "  " + ($peers.best.name // "") else "" end));

[inputs | select(($ARGS.named.cores // .cores) == .cores)]
| (($named | split(",")) + (if map(.variant) | unique | length > 2 then ["best"] else [] end)) as $columns
| (map(.collective) | in_order) as $order
| group_by(.collective as $name | [($order | index($name)), .bytes]) | map(cell)
| if $layout == "plot" then map({collective, bytes, size: (.bytes | size), speedup: .peers.default.speedup})
  else if $layout == "grid" then grid($columns[]) else rows($columns) end, summary($columns[])
  end
