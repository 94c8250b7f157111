# Configures, compiles and tests a preset for ./dev.

# Runs a command while no other ./dev changes the build folder, as in `./dev run ... | ./dev run ...`.
exclusively() {
  mkdir -p "$build"
  { flock 9 && "$@" 9>&-; } 9>"$build/dev.lock" </dev/null
}

# Whether the build folder is ready, and its cache holds each NAME=VALUE.
configured_with() {
  [[ -f $build/build.ninja ]] || return
  local setting cache
  cache=$(sed -E 's/^(\w+):\w+=/\1=/' "$build/CMakeCache.txt")
  for setting; do grep -qxF "$setting" <<<"$cache" || return; done
}

configure() {
  set -- CMAKE_CXX_COMPILER_LAUNCHER=ccache ${PIXFUSE_WERROR:+"PIXFUSE_WERROR=$PIXFUSE_WERROR"} "$@"
  configured_with "$@" || exclusively cmake -S "$root" --preset "$preset" --log-level=WARNING "${@/#/-D}" >&2
}

configure_everything() {
  need_packages "${program_packages[@]}" "${test_packages[@]}"
  configure PIXFUSE_BUILD_TESTS=ON "$@"
}

# The tests' packages are not needed for this, so the tests stay off until a command wants them.
configure_program() {
  need_packages "${program_packages[@]}"
  configured_with PIXFUSE_BUILD_TESTS=ON || configure PIXFUSE_BUILD_TESTS=OFF
}

configure_python() {
  need_packages python3-venv python3-dev
  need_python test
  configure_everything PIXFUSE_BUILD_PYTHON=ON "Python_EXECUTABLE=$venv/bin/python" "Python3_EXECUTABLE=$venv/bin/python"
}

configure_viewer() {
  need_packages "${viewer_packages[@]}"
  configure PIXFUSE_BUILD_VIEWER=ON
}

compile() { exclusively cmake --build "$build" --parallel "$jobs" --target "${@:-all}"; }

# Leaves standard output to the program that runs next, and says nothing if there is nothing to do.
compile_quietly() {
  compile "$@" | sed -uE '/Re-checking globbed directories|^ninja: no work to do/d' >&2
}

run_tests() {
  local status=0 log=$build/Testing/Temporary/LastTest.log
  rm -f "$log"
  ctest --test-dir "$build" --parallel "$jobs" --output-on-failure \
    --no-tests=error "$@" || status=$?
  [[ ! -f $log ]] || awk -f "$root/scripts/skipped.awk" "$log"
  return "$status"
}
