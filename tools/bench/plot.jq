# Draws the cells of ratios.jq as SVG: a line for each collective, on a logarithmic scale.
#   $ranks   for the title

def y: 290 - ([[., 0.5] | max, 16] | min | log2 + 1) * 50 | round;
def text($x; $y; $style): "<text x='\($x)' y='\($y)' \($style)>\(. | tostring | @html)</text>";

["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a4fb5", "#333333"] as $colours
| unique_by(.bytes) as $sizes
| def x: .bytes as $bytes | 70 + 390 * ($sizes | map(.bytes) | index($bytes)) / ([($sizes | length) - 1, 1] | max) | round;
"<svg xmlns='http://www.w3.org/2000/svg' width='640' height='330' font-family='sans-serif' font-size='13'>",
"<rect width='640' height='330' fill='white'/>",
("Speed-up over the MPI library at \($ranks) ranks" | text(50; 22; "font-weight='bold'")),
((0.5, 1, 2, 4, 8, 16) | y as $y
 | "<path d='M50 \($y)H480' stroke='\(if . == 1 then "black" else "#ddd" end)'/>",
   ("\(.)x" | text(44; $y + 4; "text-anchor='end'"))),
($sizes[] | x as $x | .size | if . == "-" then "no data" else . end | text($x; 312; "text-anchor='middle'")),
(group_by(.collective) | to_entries[] | .key as $index | $colours[$index % ($colours | length)] as $colour | .value
 | "<polyline fill='none' stroke='\($colour)' stroke-width='2' points='\(map("\(x),\(.speedup | y)") | join(" "))'/>",
   (.[] | "<circle cx='\(x)' cy='\(.speedup | y)' r='3' fill='\($colour)'/>"),
   (.[0].collective | text(495; 50 + 19 * $index; "fill='\($colour)'"))),
"</svg>"
