# The XDP rows as an SVG chart: how many times the best peer's cost is ours, on a log scale.

def x: 330 + (log2 + 1) * 70;
def colour: {clean: "#2b7bba", mixed: "#8a63b8", flood: "#d1603d"}[.];

map(select((.work | startswith("XDP")) and (.work | contains(" with ") | not) and .load != "worst")) as $rows
| ($rows | length * 13 + 60) as $height
| "<svg xmlns='http://www.w3.org/2000/svg' width='860' height='\($height)' font-family='sans-serif' font-size='11'>",
  "<rect width='100%' height='100%' fill='white'/>",
  "<text x='10' y='18' font-size='14'>The best peer's cost a packet, over Bloomwall's</text>",
  (0.5, 1, 2, 4, 8, 16, 32, 64
   | "<line x1='\(x)' x2='\(x)' y1='30' y2='\($height - 22)' stroke='\(if . == 1 then "#333" else "#ddd" end)'/>",
     "<text x='\(x)' y='\($height - 8)' text-anchor='middle'>\(.)x</text>"),
  ($rows | to_entries[] | (.key * 13 + 36) as $y | .value
   | ([.ratio, 1] | map(x) | sort) as [$from, $to]
   | (select(.load == "clean") | "<text x='10' y='\($y + 22)'>\(.work | ltrimstr("XDP, "))</text>"),
     "<text x='320' y='\($y + 9)' text-anchor='end'>\(.load)</text>",
     "<rect x='\($from)' y='\($y)' width='\($to - $from | round)' height='10' fill='\(.load | colour)'/>",
     "<text x='\($to + 4 | round)' y='\($y + 9)'>\(.ratio * 10 | round / 10)x</text>"),
  "</svg>"
