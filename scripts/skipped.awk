# Counts, by program and reason, the GoogleTest and pytest cases that a CTest log shows as skipped.
# CTest itself reports only programs that are skipped whole.

function note(cases, reason,    key) {
  key = program ": " (reason == "" ? "no reason given" : reason)
  if (!(key in count)) order[++kinds] = key
  count[key] += cases
}

/^[0-9]+\/[0-9]+ Test: / { program = $3 }
reason_follows { note(1, /^\[  SKIPPED \]/ ? "" : $0); reason_follows = 0 }
/:[0-9]+: Skipped$/ { reason_follows = 1 }
/^SKIPPED \[[0-9]+\] / { note(substr($2, 2) + 0, substr($0, index($0, ": ") + 2)) }

END {
  if (kinds) print "\nSkipped cases:"
  for (i = 1; i <= kinds; ++i) printf "%6d  %s\n", count[order[i]], order[i]
}
