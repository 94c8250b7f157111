# Builds a wheel that holds every library it needs but the C and C++ run time.

wheel() {
  local python tools work
  python=$(command -v "$1") || die "there is no Python called '$1'"
  work=$root/build/wheel-$("$python" -c 'import sys; print(sys.implementation.cache_tag)')
  tools=$work/venv
  [[ -x $tools/bin/python ]] || "$python" -m venv "$tools"
  "$tools/bin/python" -m pip install --quiet --disable-pip-version-check auditwheel ninja patchelf \
    'scikit-build-core>=0.10' "$(grep ^nanobind "$root/scripts/requirements-test.txt")"

  # The viewer would bring a desktop's libraries along.
  rm -rf "$work/plain"
  PATH=$tools/bin:$PATH CMAKE_BUILD_PARALLEL_LEVEL=$jobs "$tools/bin/python" -m pip wheel --quiet \
    --disable-pip-version-check --no-build-isolation --no-deps --wheel-dir "$work/plain" \
    -C "build-dir=$work/cmake" -C cmake.define.PIXFUSE_BUILD_VIEWER=OFF \
    -C cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache "$root"
  PATH=$tools/bin:$PATH auditwheel repair --wheel-dir "$root/build/wheels" "$work"/plain/*.whl
}
