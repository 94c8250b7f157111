# Compiles the sources of the larger targets in groups, so that headers and templates are worked through
# once a group. That makes a whole build much quicker, and a build after one edit slower.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(PIXFUSE_UNITY_KB 100 CACHE STRING "The kilobytes of code in a group of sources")

function(pixfuse_group_sources target)
  get_target_property(folder ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
  set(script ${PROJECT_SOURCE_DIR}/scripts/group_sources.py)
  execute_process(COMMAND ${Python3_EXECUTABLE} ${script} ${PIXFUSE_UNITY_KB} ${sources}
                  OUTPUT_VARIABLE groups COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script} ${sources})

  foreach(source group IN ZIP_LISTS sources groups)
    if(NOT group STREQUAL alone)
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # It takes an included source for a header.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

foreach(target IN ITEMS pixfuse pixfuse_io pixfuse_commands pixfuse_view pixfuse_python pixfuse_bench test_support
                        core_tests cpu_tests io_tests kernel_tests)
  if(TARGET ${target})
    pixfuse_group_sources(${target})
  endif()
endforeach()
