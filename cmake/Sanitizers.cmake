# The flags of builds under sanitizers, whose first finding ends the program. They are chosen to make
# building and testing, taken together, quick.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "PIXFUSE_SANITIZE needs clang; set CMAKE_CXX_COMPILER to clang++")
endif()

if(PIXFUSE_SANITIZE STREQUAL address)
  set(sanitizers -fsanitize=address,undefined)
  # Highway's loops are built for AVX2, and for the scalar target that it needs to fall back on.
  add_compile_definitions("HWY_BROKEN_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3|HWY_AVX3_DL)" HWY_BROKEN_EMU128=1)
elseif(PIXFUSE_SANITIZE STREQUAL thread)
  set(sanitizers -fsanitize=thread)
  add_compile_definitions(HWY_COMPILE_ONLY_SCALAR)
else()
  message(FATAL_ERROR "PIXFUSE_SANITIZE is '${PIXFUSE_SANITIZE}'; use address or thread")
endif()
add_compile_options(${sanitizers} -fno-sanitize-recover=all -gline-tables-only -gdwarf-4)
add_link_options(${sanitizers} -fuse-ld=lld)
# Or each start would relocate the records of all the checks.
string(APPEND CMAKE_EXE_LINKER_FLAGS " -no-pie")

# These work through millions of pixels or thousands of stages, and would take minutes.
set(left_out Invert.ReachesTheLastByte* Resize.PositionsStayExact* Warp.CoordinatesAreRight* Plan.TwoThousandStagesRun
             Threads.ShareOneColumn* LargeOnGpu.* On/Faults.TallImages* Large.ASide* Bands.*OrABatch
             Bands.*InPlace Bands.*SeveralSizes Morphology.TakesLong* Box.AveragesLongSides LargeOutputs.OfMoves*)
# These try every value, size or format, on paths that shorter tests take too.
list(APPEND left_out Cpu/Instructions.ThoseOf* Morphology.PicksTheExtreme* Median.PicksTheMiddle*
                     Resize.FollowsItsFormulaUpAndDown Filters.TakeAnyNumberOfTaps Gamma.RaisesToTheReciprocal
                     Formats/EveryYuv.Stores*/yuv* Formats/EveryYuv.Stores*/p010 Formats/EveryYuv.*/nv21
                     Limits.HoldForPipelinesThatAreJoined Cpu/Pipelines.Every*_compiled Cpu/Examples.*_compiled
                     WholeWeights.* Windows.KeepTo* Bilateral.WeighsADisc* RandomCases.Reach* Cpu/ByteLanes.RankRows*
                     Cpu/ByteLanes.*_compiled Cpu/Samplers.*/AVX2 Encoded.AnyRows*
                     Random.HasIts* Noise.IsNew*)
# These hold results to formulas at length, on paths that the random pipelines take too.
list(APPEND left_out Statistics.FollowTheirFormulas* StencilTiles.Meet* Plan.OldPlans* Cpu/Pipelines.EveryPixelSize*
                     Cpu/Pipelines.EveryBorder* Cpu/Examples.* Separable.CorrelatesForEvery* Pyrdown.RoundsExact*
                     Sharpen.Subtracts* Clamp.Limits* Invert.Subtracts* Normalize.Subtracts* Gray.HasEach*
                     Sobel.GivesEither* Convert.EveryCode* On/Faults.FlatStaysFlat*)
# These are about loops that the scalar target has not.
list(APPEND left_out Cpu/Samplers.*/SCALAR Cpu/ByteLanes.S*/SCALAR Cpu/ByteLanes.KeepTheFloats*/SCALAR)
# These spend their time on generated kernels, which the shim runs under AddressSanitizer in the release build.
list(APPEND left_out Kernels.* Sampling.* Examples.* Regions.* Tuning.NoSetting* Tuning.Touches* Tuning.AProfile*
                     Transfers.Random* Transfers.EveryNodeKind* Transfers.VideoFormats* Strips.* Blocks.*
                     Jpeg.Random* Jpeg.AFlat* Jpeg.TheShared* Jpeg.Streams* Jpeg.ADamaged* Jpeg.Conversion*
                     Reductions.Random* Reductions.Several* Augmentations.*
                     DeviceFunctions.Give* Caches.ACompiled*)
if(PIXFUSE_SANITIZE STREQUAL address)
  list(APPEND left_out Threads.TheirNumber* Threads.TilesOfAGenerator* Transfers.InPlaceNoSlice* */SCALAR)
  set(peers "test_like_ or test_llvmpipe.py or test_filters.py or test_ffmpeg.py")
  set(cli_tests "not (${peers} or test_bench.py or test_view.py or test_describe.py or graded_photo or doubles or nvccs)")
else()
  set(cli_tests "test_batch.py or test_animation.py or test_video.py or test_y4m_tags.py")
endif()
list(JOIN left_out : left_out)

# A finding has a status of its own, which no test takes for that of a refusal.
set(options exitcode=99:halt_on_error=1:allocator_may_return_null=1)
set(pixfuse_test_environment PIXFUSE_SANITIZED=1 PIXFUSE_RANDOM_CASES=12 GTEST_FILTER=-${left_out}
    "PYTEST_ADDOPTS=-k '${cli_tests}'"
    ASAN_OPTIONS=${options}:quarantine_size_mb=32 UBSAN_OPTIONS=${options}:print_stacktrace=1
    "LSAN_OPTIONS=print_suppressions=0:suppressions='${PROJECT_SOURCE_DIR}/tests/support/lsan.supp'"
    "TSAN_OPTIONS=${options}:atexit_sleep_ms=0:suppressions='${PROJECT_SOURCE_DIR}/tests/support/tsan.supp'")
# The program starts thousands of times, and setting this check up would take half of each run.
set(pixfuse_cli_environment ASAN_OPTIONS=${options}:quarantine_size_mb=32:detect_stack_use_after_return=0)

# To be called once the targets exist.
function(pixfuse_tune_sanitizers)
  # Only what runs for each pixel repays optimising, and its branches would tell the fuzzers nothing.
  file(GLOB hot src/cpu/*_loops.cpp src/reference/*.cpp src/ir/evaluate.cpp)
  set_source_files_properties(${hot} TARGET_DIRECTORY pixfuse PROPERTIES
                              COMPILE_OPTIONS "-O1;-fno-sanitize=fuzzer-no-link")
  if(PIXFUSE_SANITIZE STREQUAL address)
    # The check reads a signature from before the callee, which code compiled at run time has not.
    set_source_files_properties(src/cpu/fusion.cpp src/cpu/scattered.cpp src/cpu/stencil.cpp
                                TARGET_DIRECTORY pixfuse PROPERTIES COMPILE_OPTIONS -fno-sanitize=function)
    foreach(target IN ITEMS pixfuse pixfuse_io)
      target_compile_options(${target} PRIVATE $<$<BOOL:${PIXFUSE_FUZZ}>:-fsanitize=fuzzer-no-link>)
    endforeach()
  else()
    # The reference's arithmetic shares nothing, and would take most of the time.
    set_source_files_properties(src/reference/interpreter.cpp src/ir/evaluate.cpp TARGET_DIRECTORY pixfuse
                                PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=thread")
  endif()
endfunction()
