#!/usr/bin/env bash
# Holds scripts/layers.awk to a list of includes that it has to refuse, and of some that it has to allow.
set -euo pipefail

checker=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../scripts/layers.awk")
tree=$(mktemp -d)
trap 'rm -r "$tree"' EXIT
cd "$tree"

status=0
while read -r wanted file header; do
  mkdir -p "${file%/*}"
  echo "#include $header" >"$file"
  verdict=allow
  awk -f "$checker" "$file" >/dev/null || verdict=refuse
  if [[ $verdict != "$wanted" ]]; then
    echo "scripts/layers.awk has to $wanted $header in $file"
    status=1
  fi
done <<'END'
refuse src/base/a.cpp "ir/program.hpp"
refuse src/base/a.cpp "pixfuse/pipeline.hpp"
refuse src/ir/a.cpp "ops/op.hpp"
refuse src/ops/a.cpp "text/script.hpp"
refuse src/ops/a.cpp "device/device.hpp"
refuse src/plan/a.cpp "ops/op.hpp"
refuse src/plan/a.cpp "cpu/cpu.hpp"
refuse src/cpu/a.cpp "ops/op.hpp"
refuse src/cpu/a.cpp <ops/op.hpp>
refuse src/cpu/a.cpp "../../ops/op.hpp"
refuse src/cpu/a.cpp "./ops/op.hpp"
refuse src/cpu/a.cpp "runtime/request.hpp"
refuse src/cpu/a.cpp "cuda/cuda.hpp"
refuse src/cpu/a.cpp "cpu/./cuda/cuda.hpp"
refuse src/cpu/x86/a.cpp "ops/op.hpp"
refuse src/cpu/x86/a.cpp "reference/reference.hpp"
refuse src/cuda/codegen/kernels/a.cuh "cpu/x86/a.hpp"
refuse src/device/a.hpp "cpu/cpu.hpp"
refuse src/metal/a.cpp <vector>
refuse src/cuda/driver/a.cpp "cuda/launch/launch.hpp"
refuse src/runtime/a.cpp "cuda/cuda.hpp"
refuse src/runtime/a.cpp "measure/tune.hpp"
refuse src/api/a.cpp "cuda/cuda.hpp"
refuse src/api/a.cpp "io/codec.hpp"
refuse src/api/a.cpp "pixfuse/io.hpp"
refuse src/api/a.cpp <png.h>
refuse include/pixfuse/pixfuse.hpp "pixfuse/io.hpp"
refuse include/pixfuse/pipeline.hpp "base/fail.hpp"
refuse include/pixfuse/pipeline.hpp <fmt/core.h>
refuse include/pixfuse/view.hpp "image.hpp"
refuse cli/a.cpp "io/codec.hpp"
refuse cli/a.cpp "api/internal.hpp"
refuse cli/view/a.cpp <base/fail.hpp>
refuse cli/a.cpp "../src/base/fail.hpp"
refuse python/native/a.cpp "batch/internal.hpp"
refuse python/native/a.cpp "cuda/driver/gpu.hpp"
allow cli/a.cpp "batch/internal.hpp"
allow cli/view/a.cpp "pixfuse/io.hpp"
allow cli/a.cpp "commands.hpp"
allow python/native/a.cpp "api/internal.hpp"
allow python/native/a.cpp <nanobind/nanobind.h>
allow src/cpu/x86/a.cpp "cpu/code.hpp"
allow src/cpu/a.cpp "cpu/x86/a.hpp"
allow src/cpu/a.cpp <hwy/highway.h>
allow src/cuda/codegen/a.cpp "tile.cuh.inc"
allow src/runtime/devices.cpp "cuda/cuda.hpp"
allow src/io/a.cpp <png.h>
allow include/pixfuse/io.hpp "pixfuse/image.hpp"
allow include/pixfuse/io.hpp <filesystem>
END
exit "$status"
