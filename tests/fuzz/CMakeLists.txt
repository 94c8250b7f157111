add_library(fuzz_targets OBJECT targets.cpp)
target_link_libraries(fuzz_targets PUBLIC pixfuse_io pixfuse_internal)
target_include_directories(fuzz_targets PUBLIC ..)

pixfuse_add_tests(fuzz replay_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets)

# Built by every compiler, so that it is checked, but linked only where there is a libFuzzer.
add_library(fuzz_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzz_entry PRIVATE fuzz_targets)
if(PIXFUSE_SANITIZE STREQUAL address)
  add_executable(pixfuse_fuzz)
  set_target_properties(pixfuse_fuzz PROPERTIES OUTPUT_NAME pixfuse-fuzz)
  target_link_libraries(pixfuse_fuzz PRIVATE fuzz_entry fuzz_targets)
  target_link_options(pixfuse_fuzz PRIVATE -fsanitize=fuzzer)
endif()
