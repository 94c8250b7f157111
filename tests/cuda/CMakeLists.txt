# The tests of running kernels are linked twice: for a real GPU, and for the host shim, which stands in
# for the driver and NVRTC so that the whole back end and its generated code run without one.
pixfuse_find_tests(sources *_run_test.cpp)
if(NOT PIXFUSE_BUILD_IO)
  list(FILTER sources EXCLUDE REGEX jpeg_run_test)
endif()
add_library(kernel_tests OBJECT ${sources})
target_link_libraries(kernel_tests PUBLIC test_support $<TARGET_NAME_IF_EXISTS:jpeg_samples>)

pixfuse_add_tests(shim shim_test.cpp disk_cache_test.cpp)

add_library(cuda_shim SHARED shim/fake_driver.cpp shim/fake_nvrtc.cpp shim/fake_streams.cpp shim/warps.cpp
                             ${PROJECT_SOURCE_DIR}/src/ir/evaluate.cpp)
target_compile_features(cuda_shim PRIVATE cxx_std_20)
target_include_directories(cuda_shim PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
                                             ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(cuda_shim PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                                             DEVICE_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/shim/device.hpp")
if(PIXFUSE_SANITIZE STREQUAL thread)
  target_compile_definitions(cuda_shim PRIVATE KERNEL_CHECKS="alignment")
  target_sources(shim_tests PRIVATE shim_test.cpp)
else()
  target_compile_definitions(cuda_shim PRIVATE KERNEL_CHECKS="address,alignment")
endif()
target_link_libraries(cuda_shim PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(shim_tests PRIVATE SHIM_LIBRARY="$<TARGET_FILE:cuda_shim>")
target_link_libraries(shim_tests PRIVATE kernel_tests cuda_shim)
set_tests_properties(shim PROPERTIES COST 100) # The longest start first.

if(PIXFUSE_SANITIZE)
  return() # The rest need NVIDIA's libraries, which are not instrumented.
endif()
target_link_options(shim_tests PRIVATE -fsanitize=address)

pixfuse_add_tests(gpu streams_test.cpp)
target_link_libraries(gpu_tests PRIVATE kernel_tests)

pixfuse_add_tests(nvrtc nvrtc_test.cpp declarations_test.cpp)
set_tests_properties(nvrtc PROPERTIES COST 30)
if(Python3_EXECUTABLE) # NVIDIA's wheel brings NVRTC 12, which still compiles for the oldest GPUs.
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import sysconfig; print(sysconfig.get_path('purelib'))"
                  OUTPUT_VARIABLE site OUTPUT_STRIP_TRAILING_WHITESPACE)
  set_property(TEST nvrtc APPEND PROPERTY ENVIRONMENT PIXFUSE_NVRTC_PATH=${site}/nvidia/cuda_nvrtc/lib)
endif()
find_path(PIXFUSE_CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(PIXFUSE_CUDA_HEADERS)
  target_include_directories(nvrtc_tests SYSTEM PRIVATE ${PIXFUSE_CUDA_HEADERS})
endif()
