find_package(GTest REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/Pytest.cmake)

# Tests spend their time in the library, and their own code compiles much faster at this level.
add_compile_options($<$<CONFIG:Release>:-O1>)

# Files and folders that tests share.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC pixfuse_internal GTest::gmock)

if(PIXFUSE_BUILD_IO)
  find_package(JPEG REQUIRED)
  add_library(jpeg_samples STATIC jpeg/samples.cpp)
  target_link_libraries(jpeg_samples PUBLIC test_support pixfuse_io PRIVATE JPEG::JPEG)
endif()

# The sources that the patterns match or, under ThreadSanitizer, those of them that start threads.
function(pixfuse_find_tests variable)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  if(PIXFUSE_SANITIZE STREQUAL thread)
    foreach(source IN LISTS sources)
      file(STRINGS ${source} threaded REGEX "std::(j?thread|async)|pretend_cores|run_threads|FrameQueue|on_all_cores")
      if(threaded STREQUAL "")
        list(REMOVE_ITEM sources ${source})
      endif()
    endforeach()
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# A test program, NAME_tests, of the sources that the patterns match.
function(pixfuse_add_tests name)
  pixfuse_find_tests(sources ${ARGN})
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gmock_main)
  add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_property(TEST ${name} PROPERTY ENVIRONMENT ${pixfuse_test_environment})
endfunction()

pixfuse_add_tests(core base/*.cpp ir/*.cpp glsl/*.cpp ops/*.cpp text/*.cpp plan/*.cpp runtime/*.cpp api/*.cpp)
set_tests_properties(core PROPERTIES COST 40)
add_subdirectory(cpu)
add_subdirectory(cuda)
if(NOT PIXFUSE_SANITIZE)
  add_subdirectory(adapters)
endif()
if(PIXFUSE_INSTALL)
  add_subdirectory(install)
endif()

if(PIXFUSE_BUILD_IO)
  if(NOT PIXFUSE_SANITIZE STREQUAL thread)
    pixfuse_add_tests(io io/*.cpp)
    target_link_libraries(io_tests PRIVATE jpeg_samples)
    add_subdirectory(fuzz)
  endif()

  pixfuse_add_pytest(cli tests/cli)
  set_tests_properties(cli PROPERTIES COST 80)
  set_property(TEST cli PROPERTY ENVIRONMENT PIXFUSE=$<TARGET_FILE:pixfuse_cli> ${pixfuse_test_environment}
               ${pixfuse_cli_environment})
endif()

if(PIXFUSE_BUILD_PYTHON)
  pixfuse_add_pytest(python tests/python)
  set_tests_properties(python PROPERTIES COST 90 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

if(PIXFUSE_BUILD_IO AND NOT PIXFUSE_SANITIZE)
  pixfuse_add_pytest(docs tests/docs markdown_it)
  set_property(TEST docs PROPERTY ENVIRONMENT PIXFUSE_BUILD=${PROJECT_BINARY_DIR}
               PYTHONPATH=${PROJECT_BINARY_DIR}/python CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()
