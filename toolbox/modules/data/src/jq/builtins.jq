def del(f): delpaths([path(f)]);
def index($part): indices($part) | .[0];
def rindex($part): indices($part) | .[-1];
def in(whole): . as $key | whole | has($key);
def inside(whole): . as $part | whole | contains($part);
def leaf_paths: paths(scalars);
def transpose: . as $rows | [range(map(length) | max // 0) as $at | $rows | map(.[$at])];
def from_entries:
  reduce .[] as $entry ({};
    .[$entry | .key // .k // .name // .Name // .K // .Key | tostring] =
      ($entry | if has("value") then .value elif has("v") then .v else .Value end));
def with_entries(f): to_entries | map(f) | from_entries;
def flatten($depth): [.[] | if type == "array" and $depth > 0 then flatten($depth - 1)[] else . end];
def toarray: if type == "array" then . else [.] end;
def ltrimstr($start): if type == "string" and ($start | type) == "string" and startswith($start) then .[$start | length:] else . end;
def rtrimstr($last): if type == "string" and ($last | type) == "string" and endswith($last) then .[:length - ($last | length)] else . end;
def match(pattern; flags): all_matches([pattern, flags // ""])[];
def match(pattern): match(pattern; "");
def test(pattern; flags): all_matches([pattern, flags // ""]) != [];
def test(pattern): test(pattern; "");
def named_groups: [.captures[] | select(.name) | {(.name): .string}] | add // {};
def capture(pattern; flags): match(pattern; flags) | named_groups;
def capture(pattern): capture(pattern; "");
def text_around($found):
  [0, ($found[] | .offset, .offset + .length), length] as $edges
  | range(0; $edges | length; 2) as $at | .[$edges[$at]:$edges[$at + 1]];
def splits(pattern; flags): text_around([match(pattern; "g" + flags)]);
def splits(pattern): splits(pattern; "");
def split(pattern; flags): [splits(pattern; flags)];
def sub(pattern; replacement; flags):
  [match(pattern; flags)] as $found | [text_around($found)] as $kept
  | [$kept[0], (range($found | length) as $at | first($found[$at] | named_groups | replacement), $kept[$at + 1])]
  | join("");
def sub(pattern; replacement): sub(pattern; replacement; "");
def gsub(pattern; replacement; flags): sub(pattern; replacement; "g" + flags);
def gsub(pattern; replacement): sub(pattern; replacement; "g");
def scan(pattern; flags): match(pattern; "g" + flags) | if .captures == [] then .string else [.captures[].string] end;
def scan(pattern): scan(pattern; "");
def IN(values): . as $item | any(values; . == $item);
def IN(items; values): any(items; IN(values));
def INDEX(items; key): reduce items as $item ({}; .[$item | key | tostring] = $item);
def INDEX(key): INDEX(.[]; key);
def tostream:
  def events($at):
    if (type == "array" or type == "object") and length > 0
    then (keys_unsorted[] as $key | .[$key] | events($at + [$key])), [$at + keys_unsorted[-1:]]
    else [$at, .] end;
  events([]);
def debug: ("[\"DEBUG:\",\(tojson)]\n" | stderr_empty), .;
def @json: tojson;
def @csv: map(if type == "string" then "\"\(. / "\"" | join("\"\""))\"" end) | join(",");
def @tsv:
  map(if type == "string" then . / "\\" | join("\\\\") / "\t" | join("\\t") / "\n" | join("\\n") / "\r" | join("\\r") end)
  | join("\t");
