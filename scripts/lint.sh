# Formats and checks the sources for ./dev, with the pinned tools.

cpp_files='\.(cpp|hpp|h|cu|cuh)$'
python_files='\.pyi?$'

# Sets `sources` to the files at or under the given paths, or to the whole tree's, and moves to the root.
choose_sources() {
  local path paths=()
  for path in "${@:-$root}"; do
    [[ -e $path ]] || die "there is no file or folder '$path'"
    paths+=("./$(realpath --relative-to="$root" "$path")")
  done
  cd "$root" || exit
  sources=$(find "${paths[@]}" -type d \( -name build -o -name '.??*' ! -name .ci \) -prune -o -type f -print |
    sed -E 's,^(\./)+,,' | sort -u)
}

# Runs a command on the sources that match a pattern, if any do.
on_sources() {
  local pattern=$1
  shift
  { grep -E "$pattern" <<<"$sources" || true; } | PATH=$venv/bin:$PATH xargs -r -d '\n' "$@"
}

format() {
  on_sources "$cpp_files" clang-format -i
  on_sources "$python_files" ruff check --quiet --select I --fix
  on_sources "$python_files" ruff format --quiet
}

check_clang_format() { on_sources "$cpp_files" clang-format --dry-run --Werror; }
check_includes() { tests/layers.sh && on_sources "^(src|include|cli|python)/.*$cpp_files" awk -f scripts/layers.awk; }
check_ruff() { on_sources "$python_files" ruff check --quiet; }
check_ruff_format() { on_sources "$python_files" ruff format --quiet --diff; }

check_mypy() {
  sources=$(grep -v '^tests/' <<<"$sources") on_sources "$python_files" mypy --no-error-summary
}

# The parts of ./dev share its variables, so they are checked through it.
check_shellcheck() {
  on_sources '^(dev|\.ci/run|scripts/run-tests|tests/fuzz/run|tests/.*\.sh)$' shellcheck --check-sourced
}

# For each source that this machine builds, a line with its path and the file that the compiler is given for it:
# itself, or under PIXFUSE_UNITY its group.
compiled_units() {
  local unit
  sed -nE 's/^ *"file": "(.*)",?$/\1/p' "$build/compile_commands.json" | while read -r unit; do
    if [[ $unit == */Unity/* ]]; then sed -nE 's/^#include "(.*)"/\1/p' "$unit"; else echo "$unit"; fi |
      xargs -d '\n' realpath --canonicalize-missing --relative-to="$root" | unit=$unit awk '{ print $0 "\t" ENVIRON["unit"] }'
  done
}

# Headers are checked through the files that include them, so findings are cut to a line each, without repeats.
check_clang_tidy() {
  local units
  units=$(compiled_units)
  grep '\.cpp$' <<<"$sources" | grep -vxFf <(cut -f1 <<<"$units") |
    sed 's/$/: not checked, as this machine does not build it/'
  sources=$(awk -F'\t' 'NR == FNR { chosen[$0]; next } $1 in chosen && !seen[$1]++ { print $2 }' \
    <(echo "$sources") <(echo "$units") | sort -u) on_sources . -n 1 -P "$jobs" \
    nice clang-tidy -p "$build" --config-file=.clang-tidy --quiet --extra-arg=-w |
    sed -nE '/(^|: )(error|warning): /{ s/,-warnings-as-errors//; p }' | sort -uV
}

# Runs every check, whatever the earlier ones find.
lint() {
  local check failed=()
  for check in clang-format includes ruff ruff-format mypy shellcheck clang-tidy; do
    say "checking $check"
    "check_${check//-/_}" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
}
