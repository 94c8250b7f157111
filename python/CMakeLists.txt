# The native module. In the build folder, python/pixfuse is the whole package, ready to import.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/pixfuse)
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(pixfuse_python STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(pixfuse_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(pixfuse_python PRIVATE PIXFUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(pixfuse_python PRIVATE pixfuse_io pixfuse_internal)
# Other modules bring their own versions of these libraries.
target_link_options(pixfuse_python PRIVATE LINKER:--exclude-libs,ALL)
add_dependencies(pixfuse_python pixfuse_cli)

file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/pixfuse ${package}/bin/pixfuse SYMBOLIC)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pixfuse pixfuse/*.py*)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pixfuse/${module} ${package}/${module} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS pixfuse_python LIBRARY DESTINATION pixfuse COMPONENT python)
  install(TARGETS pixfuse_cli RUNTIME DESTINATION pixfuse/bin COMPONENT python)
  if(TARGET pixfuse_view)
    add_dependencies(pixfuse_python pixfuse_view)
    install(TARGETS pixfuse_view RUNTIME DESTINATION pixfuse/bin COMPONENT python)
  endif()
endif()
