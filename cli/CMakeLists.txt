# The pixfuse program.
find_package(CLI11 2.1 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pixfuse_cli ${sources})
set_target_properties(pixfuse_cli PROPERTIES OUTPUT_NAME pixfuse)
target_compile_definitions(pixfuse_cli PRIVATE PIXFUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pixfuse_cli PRIVATE pixfuse_io pixfuse_internal CLI11::CLI11)
