# Uses the installed package as another project would, outside this tree.
include(GNUInstallDirs)

# Never built here: this gives editors and clang-tidy the consumers' compile commands.
add_library(consumers OBJECT EXCLUDE_FROM_ALL consumer/core.cpp)
target_link_libraries(consumers PRIVATE pixfuse)

set(cases cmake_core_needs_no_codecs pkg_config_core_needs_no_codecs subdirectory_needs_no_codecs_or_test_tools)
if(TARGET pixfuse_io)
  target_sources(consumers PRIVATE consumer/files.cpp)
  list(APPEND cases cmake_io_reads_a_png cmake_embeds_a_compiled_pipeline pkg_config_io_reads_a_png program_runs)
endif()

foreach(case IN LISTS cases)
  add_test(NAME install.${case}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${case} ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(install.${case} PROPERTIES
    SKIP_RETURN_CODE 77
    ENVIRONMENT "CMAKE=${CMAKE_COMMAND};CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
