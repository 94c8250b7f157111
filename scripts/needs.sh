# Finds and installs the system packages and the Python tools that a command of ./dev needs.

program_packages=(g++ cmake ninja-build ccache pkg-config
  libhwy-dev libtbb-dev libfmt-dev libpng-dev libjpeg-dev libcli11-dev nlohmann-json3-dev)
test_packages=(libgtest-dev libgmock-dev)
viewer_packages=(libsdl2-dev libsdl2-ttf-dev libfontconfig-dev)

venv=$root/build/venv

on_debian() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# Whether this machine has what a Debian package provides, from any source.
has_package() {
  local -A module=([libsdl2-dev]=sdl2 [libsdl2-ttf-dev]=SDL2_ttf [libfontconfig-dev]=fontconfig
    [libhwy-dev]=libhwy [libtbb-dev]=tbb [libfmt-dev]=fmt [libpng-dev]=libpng
    [libjpeg-dev]=libjpeg [libcli11-dev]=CLI11 [libgtest-dev]=gtest [libgmock-dev]=gmock
    [nlohmann-json3-dev]=nlohmann_json)
  case $1 in
    g++) command -v "${CXX:-c++}" ;;
    ninja-build) command -v ninja ;;
    xvfb) command -v Xvfb ;;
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
    "${apt[@]}" update || say "some package lists could not be updated"
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" || die "could not install: ${missing[*]}"
  } </dev/null >&2
}

# Makes the virtual environment hold scripts/requirements-$1.txt.
need_python() {
  local wanted=$root/scripts/requirements-$1.txt installed=$venv/requirements-$1.txt
  # An environment stops working when its folder is moved or its interpreter is removed.
  if ! grep -qsF "$venv" "$venv/bin/activate" || ! [[ -x $venv/bin/python && -x $venv/bin/pip ]]; then
    python3 -m venv --clear "$venv"
  fi
  cmp -s "$wanted" "$installed" && return
  say "installing the $1 tools in build/venv"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$wanted" >&2
  cp "$wanted" "$installed"
}
