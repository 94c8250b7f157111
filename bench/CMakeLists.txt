file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pixfuse_bench ${sources})
set_target_properties(pixfuse_bench PROPERTIES OUTPUT_NAME pixfuse-bench)
target_link_libraries(pixfuse_bench PRIVATE pixfuse_internal CLI11::CLI11 nlohmann_json::nlohmann_json
                                            ${CMAKE_DL_LIBS})
pixfuse_embed(pixfuse_bench kernels/naive.cu kernels/hand.cu kernels/scenes.cuh
              ../examples/raytracer.pf ../examples/mandelbrot.pf)
set_source_files_properties(scenes.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize;-fno-tree-slp-vectorize")

add_test(NAME bench COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:pixfuse_bench> -P
                            ${CMAKE_CURRENT_SOURCE_DIR}/check_json.cmake)
