find_package(GTest REQUIRED)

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

add_subdirectory(backend/cpu)
add_subdirectory(backend/cuda)
if(PIXFUSE_INSTALL)
  add_subdirectory(install)
endif()
