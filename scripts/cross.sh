# Builds for aarch64 and compares that build with this machine's, under qemu, for ./dev.

cross_packages=(g++-aarch64-linux-gnu qemu-user
  {libhwy,libfmt,libpng,libjpeg,libtiff,libwebp,libgif,libheif,liblcms2,libpugixml,libgtest,libgmock}-dev:arm64)

cross() {
  local native=$build
  dpkg --print-foreign-architectures | grep -qx arm64 ||
    die "this needs Debian's arm64 packages; as root, run: dpkg --add-architecture arm64"
  need_packages "${cross_packages[@]}" python3-venv
  need_python test
  configure_program
  compile pixfuse_cli

  preset=aarch64 build=$root/build/aarch64
  configure_everything
  compile pixfuse_cli cpu_tests
  PIXFUSE=$native/bin/pixfuse PIXFUSE_OTHER="qemu-aarch64 '$build/bin/pixfuse'" \
    "$venv/bin/python" -m pytest -q "$root/tests/cli/test_other_build.py"
  run_tests -R '^cpu$'
}
