find_package(GTest REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

# Tests spend their time in the library, and their own code compiles much faster at this level.
add_compile_options($<$<CONFIG:Release>:-O1>)

# Files and folders that tests share.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC pixfuse_internal GTest::gmock)

# A test program, NAME_tests, of the sources that the patterns match.
function(pixfuse_add_tests name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

pixfuse_add_tests(core base/*.cpp ir/*.cpp glsl/*.cpp ops/*.cpp text/*.cpp plan/*.cpp api/*.cpp)
add_subdirectory(backend/cpu)
add_subdirectory(backend/cuda)
if(PIXFUSE_INSTALL)
  add_subdirectory(install)
endif()

if(PIXFUSE_BUILD_IO)
  pixfuse_add_tests(io io/*.cpp)
  target_link_libraries(io_tests PRIVATE pixfuse_io)

  pixfuse_add_pytest(cli tests/cli)
  set_tests_properties(cli PROPERTIES ENVIRONMENT PIXFUSE=$<TARGET_FILE:pixfuse_cli>)
endif()

if(PIXFUSE_BUILD_PYTHON)
  pixfuse_add_pytest(python tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
