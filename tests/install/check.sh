#!/usr/bin/env bash
# Runs one case, named by $1, against a copy of the build in $2 that is installed and then moved.
set -euxo pipefail

case_name=$1 build=$2 libdir=$3
here=$(dirname "$(realpath "$0")")
read -ra flags <<<"${CXXFLAGS:-}"
without_codecs=(-DCMAKE_DISABLE_FIND_PACKAGE_PNG=ON -DCMAKE_DISABLE_FIND_PACKAGE_JPEG=ON)

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$here/consumer" .
# Naming the one component keeps the manifest of a real installation from being replaced.
DESTDIR='' "$CMAKE" --install "$build" --prefix "$work/first" --component Unspecified
mv first moved

configure() { "$CMAKE" -S consumer -B out -DCMAKE_PREFIX_PATH="$work/moved" "$@"; }

build_and_run_with_cmake() {
  "$CMAKE" --build out --target "$1"
  "out/$1"
}

build_and_run_with_pkg_config() {
  command -v pkg-config || exit 77
  local found
  found=$(PKG_CONFIG_PATH=$work/moved/$libdir/pkgconfig:${PKG_CONFIG_PATH:-} pkg-config --cflags --libs "$2")
  read -ra package_flags <<<"$found"
  "$CXX" -std=c++20 "${flags[@]}" "consumer/$1.cpp" "${package_flags[@]}"
  LD_LIBRARY_PATH=$work/moved/$libdir:${LD_LIBRARY_PATH:-} ./a.out
}

case $case_name in
  cmake_core_needs_no_codecs)
    configure "${without_codecs[@]}"
    build_and_run_with_cmake core
    ;;
  cmake_io_reads_a_png)
    configure -DCOMPONENTS=io
    build_and_run_with_cmake files
    ;;
  cmake_embeds_a_compiled_pipeline)
    [[ $(moved/bin/pixfuse explain invert) != *"registers: unknown"* ]] || exit 77 # No NVRTC.
    configure -DEMBEDS=ON
    build_and_run_with_cmake embedded
    ;;
  pkg_config_core_needs_no_codecs)
    build_and_run_with_pkg_config core pixfuse
    [[ " ${package_flags[*]}" != *" -l"@(png|jpeg)* ]]
    ;;
  pkg_config_io_reads_a_png)
    build_and_run_with_pkg_config files pixfuse-io
    ;;
  program_runs)
    moved/bin/pixfuse run 'testcard(8, 8)' --device cpu -o card.png
    cmp -n 4 card.png <(printf '\x89PNG')
    ;;
  subdirectory_needs_no_codecs_or_test_tools)
    # Configuring is enough: a build would only compile the library a second time.
    configure -DPIXFUSE_SOURCE="$here/../.." -DPIXFUSE_BUILD_IO=OFF "${without_codecs[@]}" \
      -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
    ;;
  *) exit 2 ;;
esac
