# Gathers the programs and their libraries in a folder that runs on another Linux machine.

# The other machine brings its own C and C++ run time, and NVIDIA's libraries.
host_libraries='^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|resolv|stdc\+\+|gcc_s|cuda.*|nv.*|npp.*))\.so'

# The programs that the build makes, as bin/NAME. The shim tests need a compiler and the viewer and the adapters' tests
# many libraries, so they stay behind.
programs() {
  ninja -C "$build" -t targets all | awk -F': ' '/^bin\/.*EXECUTABLE_LINKER/ && !/shim_tests|adapters_tests|pixfuse-view/ { print $1 }'
}

libraries_of() {
  ldd "$1" | host=$host_libraries awk '$2 == "=>" && $1 !~ ENVIRON["host"] {
    sub(/.* => /, ""); sub(/ \(0x.*/, ""); print }'
}

bundle() {
  local folder=$1 program library rpath lib all
  mapfile -t all < <(programs)
  compile "${all[@]}"

  rm -rf "$folder"
  mkdir -p "$folder/lib"
  for program in "${all[@]}"; do
    install -D --strip "$build/$program" "$folder/$program"
    lib=$(realpath --relative-to="$(dirname "$folder/$program")" "$folder/lib")
    rpath=$(patchelf --print-rpath "$folder/$program")
    # An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies.
    patchelf --force-rpath --set-rpath "\$ORIGIN/$lib${rpath:+:$rpath}" "$folder/$program"
    while read -r library; do
      [[ -f $library ]] || die "$program needs a library that is missing here; see: ldd $build/$program"
      [[ -f $folder/lib/${library##*/} ]] || install --strip "$library" "$folder/lib"
    done < <(libraries_of "$build/$program")
  done
  install "$root/scripts/run-tests" "$folder"
  say "bundled ${#all[@]} programs, $(du -sh "$folder" | cut -f1), in $folder"
}
