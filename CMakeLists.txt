cmake_minimum_required(VERSION 3.22)
project(pixfuse VERSION 0.1.0 DESCRIPTION "Fused image pipelines for GPUs and CPUs" LANGUAGES CXX)

option(PIXFUSE_BUILD_IO "Build the image file library and the command line" ON)
option(PIXFUSE_BUILD_TESTS "Build the tests, the examples and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(PIXFUSE_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The same bits on every device: no fma but those that are written, whatever flags the user brings.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${PIXFUSE_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU) # It raises these two falsely, inside std::variant and std::string.
  add_compile_options(-Wno-maybe-uninitialized -Wno-restrict)
endif()

include(cmake/Embed.cmake)
find_package(fmt 8 REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(src)
if(PIXFUSE_BUILD_IO)
  add_subdirectory(src/io)
  add_subdirectory(cli)
endif()
if(PIXFUSE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
