# The core library. It links no codec and no CUDA library.
add_library(pixfuse)
add_library(pixfuse::pixfuse ALIAS pixfuse)
file(GLOB sources CONFIGURE_DEPENDS
     base/*.cpp ir/*.cpp glsl/*.cpp ops/*.cpp text/*.cpp plan/*.cpp device/*.cpp reference/*.cpp runtime/*.cpp
     measure/*.cpp api/*.cpp)
target_sources(pixfuse PRIVATE ${sources})
target_compile_features(pixfuse PUBLIC cxx_std_20)
target_include_directories(pixfuse PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE .)
target_link_libraries(pixfuse PRIVATE fmt::fmt Threads::Threads)
add_subdirectory(cpu)
add_subdirectory(cuda)

# For the programs of this tree that may see the private headers.
add_library(pixfuse_internal INTERFACE)
target_include_directories(pixfuse_internal INTERFACE .)
target_link_libraries(pixfuse_internal INTERFACE pixfuse fmt::fmt)
