# The rows as a Markdown table.

def digits: if . >= 100 then round elif . >= 10 then . * 10 | round / 10 else . * 100 | round / 100 end;

def amount($unit):
  if $unit == "bytes" then "\(. / 1e6 | digits) MB"
  elif . >= 1e6 then "\(. / 1e6 | digits) ms"
  else "\(digits) ns" end;

def verdict:
  if .reach == null then ""
  elif .aim and .ratio >= .aim then "aim met"
  elif .ratio >= .reach then "met"
  else "**missed**" end;

"| Work | Load | Bloomwall (median) | Best peer | Its figure | Ratio | Reach | |",
"|---|---|---|---|---|---|---|---|",
(.[] | .unit as $unit
 | "| \(.work) | \(.load) | \(.ours.best | amount($unit)) (\(.ours.median | amount($unit))) | "
   + if .ratio then "\(.peers[0].name) | \(.peers[0].best | amount($unit)) | \(.ratio | digits)x" else "| |" end
   + " | \(if .reach then "\(.reach | digits)x" else "" end) | \(verdict) |")
