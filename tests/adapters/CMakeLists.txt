# A program of its own, so that no other needs these libraries.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(avutil QUIET IMPORTED_TARGET libavutil)
endif()
find_path(PIXFUSE_OPENCV_DIR opencv2/core.hpp PATH_SUFFIXES opencv4 opencv5)
find_library(PIXFUSE_OPENCV_CORE opencv_core)
find_path(PIXFUSE_DLPACK_DIR dlpack/dlpack.h)
if(NOT (avutil_FOUND AND PIXFUSE_OPENCV_DIR AND PIXFUSE_OPENCV_CORE AND PIXFUSE_DLPACK_DIR))
  add_test(NAME adapters COMMAND ${CMAKE_COMMAND} -E echo "skipped: no headers of OpenCV, DLPack or libavutil")
  set_tests_properties(adapters PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

pixfuse_add_tests(adapters adapters_test.cpp)
target_link_libraries(adapters_tests PRIVATE PkgConfig::avutil ${PIXFUSE_OPENCV_CORE})
target_include_directories(adapters_tests SYSTEM PRIVATE ${PIXFUSE_OPENCV_DIR} ${PIXFUSE_DLPACK_DIR}
                                                         $<$<BOOL:${PIXFUSE_CUDA_HEADERS}>:${PIXFUSE_CUDA_HEADERS}>)
