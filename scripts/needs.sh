# Finds and installs the system packages and the Python tools that a command of ./dev needs.
# Commands that run side by side take turns at it.

program_packages=(g++ cmake ninja-build ccache pkg-config python3
  libhwy-dev libfmt-dev libpng-dev libjpeg-dev libtiff-dev libwebp-dev liblcms2-dev libpugixml-dev
  libgif-dev libheif-dev libcli11-dev nlohmann-json3-dev)
[[ $(uname -m) != x86_64 ]] || program_packages+=(libxbyak-dev)
test_packages=(libgtest-dev libgmock-dev libopencv-core-dev libdlpack-dev libavutil-dev)
sanitizer_packages=(clang-19 libclang-rt-19-dev lld-19 llvm-19) # The last names the lines in reports.
viewer_packages=(libsdl2-dev libsdl2-ttf-dev libfontconfig-dev)

venv=$root/build/venv

on_debian() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Whether this machine has what a Debian package provides, from any source.
has_package() {
  local -A module=([libsdl2-dev]=sdl2 [libsdl2-ttf-dev]=SDL2_ttf [libfontconfig-dev]=fontconfig
    [libhwy-dev]=libhwy [libfmt-dev]=fmt [libpng-dev]=libpng
    [libjpeg-dev]=libjpeg [libcli11-dev]=CLI11 [libgtest-dev]=gtest [libgmock-dev]=gmock
    [libtiff-dev]=libtiff-4 [libwebp-dev]=libwebpmux [liblcms2-dev]=lcms2 [libpugixml-dev]=pugixml
    [libheif-dev]=libheif [libopencv-core-dev]=opencv4 [libavutil-dev]=libavutil
    [nlohmann-json3-dev]=nlohmann_json)
  case $1 in
    g++) command -v "${CXX:-c++}" ;;
    ninja-build) command -v ninja ;;
    llvm-19) command -v llvm-symbolizer-19 ;;
    libclang-rt-19-dev) [[ -f $(clang-19 -print-runtime-dir)/libclang_rt.asan.a ]] ||
      [[ -f $(clang-19 "-print-file-name=libclang_rt.asan-$(uname -m).a") ]] ;;
    libxbyak-dev) "${CXX:-c++}" -E -x c++ - <<<'#include <xbyak/xbyak.h>' ;;
    libgif-dev) "${CXX:-c++}" -E -x c++ - <<<'#include <gif_lib.h>' ;;
    libdlpack-dev) "${CXX:-c++}" -E -x c++ - <<<'#include <dlpack/dlpack.h>' ;;
    xvfb) command -v Xvfb ;;
    *:arm64 | g++-* | qemu-user | libheif-examples | libgs-common) [[ $(dpkg-query -Wf '${db:Status-Status}' "$1") == installed ]] ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    python3-dev) [[ -f $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] ;;
    *-dev) pkg-config --exists "${module[$1]}" || [[ $(dpkg-query -Wf '${db:Status-Status}' "$1") == installed ]] ;;
    *) command -v "$1" ;;
  esac &>/dev/null
}

need_packages() {
  local package missing=() as_root=()
  for package; do has_package "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0

  on_debian || die "install these with your package manager (the names are Debian's): ${missing[*]}"
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "installing missing packages: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  {
    flock 8
    "${apt[@]}" update || say "some package lists could not be updated"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" || die "could not install: ${missing[*]}"
  } </dev/null >&2 8<"$root/scripts"
}

need_venv() (
  mkdir -p "$root/build"
  exec 8>"$venv.lock" && flock 8
  # An environment stops working when its folder is moved or its interpreter is removed.
  if ! grep -qsF "$venv" "$venv/bin/activate" || ! [[ -x $venv/bin/python && -x $venv/bin/pip ]]; then
    python3 -m venv --clear "$venv"
  fi
)

# Makes the virtual environment hold scripts/requirements-$1.txt.
need_python() (
  wanted=$root/scripts/requirements-$1.txt installed=$venv/requirements-$1.txt
  need_venv
  exec 8>"$venv/pip.lock" && flock 8
  cmp -s "$wanted" "$installed" && exit
  say "installing the $1 tools in build/venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$wanted" >&2
  cp "$wanted" "$installed"
)

# Lets the virtual environment import torch and torchvision. PyPI has only their builds for CUDA, which take
# gigabytes, so these are conda-forge's for the CPU. Without micromamba, the tests that need them skip.
need_torch() (
  command -v micromamba >/dev/null || exit 0
  exec 8>"$venv/pip.lock" && flock 8
  "$venv/bin/python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))' && exit
  prefix=$root/build/torch
  version=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  say "installing torch in build/torch"
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "python=$version" 'pytorch=*=cpu_generic*' 'torchvision=*=cpu*' >&2 ||
    { say "torch could not be installed, so its tests will skip" && exit; }
  packages=lib/python$version/site-packages
  ln -sf "$prefix"/include/{ATen,c10,torch} "$prefix/$packages/torch/include" # Where torch.compile looks.
  # The environment's own packages come first. torch needs its newer C++ library, whoever would load one first.
  printf '%s\n' "$prefix/$packages" "import ctypes, glob; [*map(ctypes.CDLL, glob.glob('$prefix/lib/libstdc++.so.6'))]" \
    >"$venv/$packages/torch.pth"
)

# The libraries that the adapters are held to. They build on torch, which pip must not fetch.
need_model_libraries() {
  need_torch
  if "$venv/bin/python" -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("torch"))'; then
    need_python models
  fi
}
