# Checks that the includes of the given files, under src/, include/, cli/ and python/, point one way.

BEGIN {
  may_include["base"] = ""
  may_include["ir"] = "base"
  may_include["glsl"] = "base ir"
  may_include["ops"] = "base ir glsl"
  may_include["text"] = "base ir glsl ops"
  may_include["plan"] = "base ir"
  may_include["device"] = "base ir plan"
  may_include["reference"] = may_include["cpu"] = "base ir plan device"
  may_include["cuda/driver"] = "base device"
  may_include["cuda/codegen"] = "base ir plan device"
  may_include["cuda/launch"] = "base ir plan device cuda/driver cuda/codegen"
  may_include["cuda/jpeg"] = "base plan device cuda/driver cuda/launch"
  may_include["cuda"] = "base ir plan device cuda/driver cuda/codegen cuda/launch cuda/jpeg"
  may_include["runtime"] = "base ir ops text plan device"
  may_include["registry"] = "base device runtime reference cpu cuda cuda/driver"
  may_include["measure"] = "base ir text plan device runtime cuda cuda/driver cuda/codegen cuda/launch"
  may_include["api"] = "base ops text device runtime measure"
  may_include["io"] = "base api"
  may_include["batch"] = "base text runtime measure api io"

  # The clients include their own headers, the public ones, and this one.
  internal_header["cli"] = "batch/internal.hpp"
  internal_header["python"] = "api/internal.hpp"
}

# A public header belongs to the layer that implements it.
function layer_of(path,    part, depth) {
  sub(/^(src|include)\//, "", path)
  if (path ~ /^pixfuse\/(file_options|io)\.hpp$/) return "io"
  if (path ~ /^pixfuse\/batch\.hpp$/) return "batch"
  if (path ~ /^pixfuse\/(compose|geometry|image|map|models|native|ops|pipeline|pixfuse|queue)\.hpp$/) return "api"
  if (path ~ /^pixfuse\//) return "base"
  if (path == "runtime/devices.cpp") return "registry"
  depth = split(path, part, "/")
  return part[1] == "cuda" && depth > 2 ? "cuda/" part[2] : part[1]
}

# These are for programs that have the other library already. Nothing of ours includes them.
function is_adapter(path) { return path ~ /pixfuse\/(dlpack|ffmpeg|opencv)\.hpp$/ }

function report(problem) {
  print FILENAME ":" FNR ": " problem
  failed = 1
}

FNR == 1 {
  from = layer_of(FILENAME)
  if (!(from in may_include) && !(from in internal_header)) report("'" from "' is not a layer; add it to scripts/layers.awk")
}

/^ *# *include *["<]/ && from in may_include {
  split($0, quoted, /["<>]/)
  header = quoted[2]
  to = layer_of(header)
  is_embedded = header ~ /^[a-z_]+\.cuh\.inc$/
  if (header ~ /\.\// || (/include *"/ && !(to in may_include) && !is_embedded)) {
    report("name " header " by its path from src/")
  } else if (FILENAME ~ /^include\// && !is_adapter(FILENAME) && header !~ /^(pixfuse\/.*|[a-z_]+)$/) {
    report("a public header includes only its like and the standard library, not " header)
  } else if (is_adapter(header)) {
    report("the library may not include the adapter " header)
  } else if (from != "io" && header ~ /^(png|jpeglib|tiff|tiffio|zlib|lcms2|webp\/.*)\.h$/) {
    report("the core links no codec, so it may not include " header)
  } else if (to in may_include && to != from && !index(" " may_include[from] " ", " " to " ")) {
    report(from " may not include " header ", which belongs to " to)
  }
}

/^ *# *include *["<]/ && from in internal_header {
  split($0, quoted, /["<>]/)
  header = quoted[2]
  is_private = header !~ /^pixfuse\// && header ~ /\// && layer_of(header) in may_include
  if (header ~ /\.\// || (is_private && header != internal_header[from]))
    report(from " includes only public headers and " internal_header[from] ", not " header)
}

END { exit failed }
