# From the contenders' rounds to one row for each work and load. A contender's figure is its best
# round, less the empty program's where there is one. The ratio is the best peer's over ours.

# [work, load, the ratio to reach, the ratio to aim for]; the first that matches counts.
def targets: [
  ["^growth", "", 0.5, 1],
  ["", "worst|split", 0.5, null],
  ["with --inbound", "flood", 0.5, null],
  ["XDP, 1M hosts with", "", null, null],
  ["XDP, the ordinary", "", 8, 10],
  ["XDP, approximate, few", "", 4, 6],
  ["XDP, approximate, many", "", 2.5, 4],
  ["library, approximate, one call", "", 3, 5],
  ["library, approximate, in a batch", "", 10, 20],
  ["^XDP", "", 2, 3],
  ["^Limit on veth|^Limit.*two", "", null, null],
  ["^Limit", "^forged", 10, 20],
  ["^Limit", "", 2, 3],
  ["text to live", "first", 25, 50],
  ["veth", "", 2, 4],
  ["No native", "", null, null],
  ["Egress", "", 2, null],
  ["HTTP request", "", 0.5, null],
  ["Memory of serve", "", 0.9, null],
  ["text to live", "", 30, 50],
  ["kernel memory, [0-9]+ hosts", "", 1, 5 / 4],
  ["library calls.*(IPv6|texts)", "", 2, null],
  ["calls, ", "", null, null],
  ["library single", "absent", 2, null],
  ["library single", "listed", 1.5, null],
  ["library batch, 1M", "absent", 8, 20],
  ["library batch, 1M", "", null, null],
  ["library", "", 1, 2],
  ["batch", "", 20, 50],
  ["", "", 1, null]
];

def in_order(key):
  reduce .[] as $item ({}; .[$item | key | tojson] += [$item]) | [.[]];

def contenders:
  in_order(.contender)
  | map({name: .[0].contender, rounds: (map(.rounds) | add | sort)})
  | ((.[] | select(.name == "empty").rounds[0]) // 0) as $empty
  | map(select(.name != "empty")
        | {name, best: (.rounds[0] - $empty), median: (.rounds[.rounds | length / 2 | floor] - $empty), rounds});

[in_order([.work, .load])[] | .[0] as $first | contenders
 | {work: $first.work, load: $first.load, unit: $first.unit,
    ours: (.[] | select(.name == "bloomwall")),
    peers: (map(select(.name != "bloomwall")) | sort_by(.best))}]
| . as $rows
| map(. as $row
      | if .load == "worst" then
          .peers = [$rows[] | select(.work == $row.work and .load == "flood").ours | .name = "our flood"]
        elif .load | endswith(", split") then
          .peers = [$rows[] | select(.work == $row.work and .load + ", split" == $row.load).ours | .name = "our linear frame"]
        else . end
      | .ratio = if .peers == [] then null else .peers[0].best / .ours.best end
      | first(targets[] | . as [$work, $load] | select(($row.work | test($work)) and ($row.load | test($load)))) as $target
      | .reach = (if .ratio then $target[2] else null end) | .aim = $target[3])
