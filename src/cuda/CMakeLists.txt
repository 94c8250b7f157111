file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(pixfuse PRIVATE ${sources})
target_link_libraries(pixfuse PRIVATE ${CMAKE_DL_LIBS})

file(GLOB kernels CONFIGURE_DEPENDS codegen/kernels/*.cuh jpeg/kernels/*.cuh)
pixfuse_embed(pixfuse ${kernels})
