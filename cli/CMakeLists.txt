# The pixfuse program, and what it shares with the viewer.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(pixfuse_commands STATIC ${sources})
target_compile_definitions(pixfuse_commands PRIVATE PIXFUSE_VERSION="${PROJECT_VERSION}")
target_include_directories(pixfuse_commands INTERFACE .)
target_link_libraries(pixfuse_commands PUBLIC pixfuse_io pixfuse_internal PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(pixfuse_cli main.cpp)
add_executable(pixfuse::cli ALIAS pixfuse_cli)
set_target_properties(pixfuse_cli PROPERTIES OUTPUT_NAME pixfuse)
target_link_libraries(pixfuse_cli PRIVATE pixfuse_commands)

if(PIXFUSE_BUILD_VIEWER)
  add_subdirectory(view)
endif()
