# Builds, tests and fuzzes under sanitizers for ./dev.

configure_sanitizer() {
  preset=$1 build=$root/build/$1
  need_packages "${sanitizer_packages[@]}" python3-venv
  need_venv
  configure_everything "Python3_EXECUTABLE=$venv/bin/python"
}

# Both builds, or the one named first. Further arguments go to ctest.
sanitize() {
  local name names=("${@:1:1}") status=0
  ((${#names[@]})) || names=(asan tsan)
  for name in "${names[@]}"; do
    [[ $name == [at]san ]] || die "there is no sanitizer build '$name'; use asan or tsan"
    configure_sanitizer "$name"
    compile
    need_packages ffmpeg libheif-examples libgs-common
    need_python test
    run_tests "${@:2}" || status=1
  done
  return "$status"
}

fuzz() {
  local target=${1:-all} seconds=${2:-60} inputs=$root/tests/fuzz/inputs targets
  mapfile -t targets < <(ls "$inputs")
  if [[ $target != all ]]; then
    [[ -d $inputs/$target ]] || die "there is no fuzz target '$target'; use all or one of: ${targets[*]}"
    targets=("$target")
  fi
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "'$seconds' is not a whole number of seconds"
  configure_sanitizer fuzzer
  compile_quietly pixfuse_fuzz
  "$root/tests/fuzz/run" "$build/bin/pixfuse-fuzz" "$root/build/fuzz" "$seconds" "${targets[@]}" ||
    die "see the logs and findings in $root/build/fuzz"
}
