# Takes each library from the system or, where it is not installed, builds a pinned release.
include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Options that follow the checksum are set to ON or, with a leading !, to OFF.
function(pixfuse_fetch name url sha256)
  message(STATUS "${name} is not installed; building ${url}")
  foreach(option IN LISTS ARGN)
    string(REGEX REPLACE "^!" "" bare ${option})
    string(COMPARE EQUAL ${bare} ${option} ${bare})
  endforeach()
  set(BUILD_SHARED_LIBS OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256})
  FetchContent_MakeAvailable(${name})
endfunction()

find_package(Threads REQUIRED)

find_package(fmt 8 QUIET)
if(NOT fmt_FOUND)
  pixfuse_fetch(fmt https://github.com/fmtlib/fmt/archive/10.1.1.tar.gz
                78b8c0a72b1c35e4443a7e308df52498252d1cefc2b08c9a97bc9ee6cfe61f8b FMT_INSTALL FMT_SYSTEM_HEADERS)
endif()

find_package(hwy 1.0.3 QUIET)
if(NOT hwy_FOUND)
  pixfuse_fetch(hwy https://github.com/google/highway/archive/refs/tags/1.2.0.tar.gz
                7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343
                !HWY_ENABLE_CONTRIB !HWY_ENABLE_EXAMPLES !HWY_ENABLE_TESTS !BUILD_TESTING)
  add_library(hwy::hwy ALIAS hwy)
endif()

# Only its headers are used, so its own build is left out.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_path(PIXFUSE_XBYAK_DIR xbyak/xbyak.h)
  if(NOT PIXFUSE_XBYAK_DIR)
    set(url https://github.com/herumi/xbyak/archive/refs/tags/v7.23.1.tar.gz)
    message(STATUS "xbyak is not installed; fetching ${url}")
    FetchContent_Declare(xbyak URL ${url} SOURCE_SUBDIR xbyak
                         URL_HASH SHA256=17678579963314463cf51bd0f9070f33dfe47667754d9b6239de1000e67fe259)
    FetchContent_MakeAvailable(xbyak)
    set(PIXFUSE_XBYAK_DIR ${xbyak_SOURCE_DIR})
  endif()
endif()

if(PIXFUSE_BUILD_IO OR PIXFUSE_BUILD_TESTS)
  find_package(CLI11 2.1 QUIET)
  if(NOT CLI11_FOUND)
    pixfuse_fetch(CLI11 https://github.com/CLIUtils/CLI11/archive/v2.4.2.tar.gz
                  f2d893a65c3b1324c50d4e682c0cdc021dd0477ae2c048544f39eed6654b699a)
  endif()
  find_package(nlohmann_json 3.10 QUIET)
  if(NOT nlohmann_json_FOUND)
    pixfuse_fetch(nlohmann_json https://github.com/nlohmann/json/archive/v3.11.3.tar.gz
                  0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406)
  endif()
endif()
