# pixfuse_embed_pipeline(TARGET NAME FILE.pf ARCH sm_80... [FORMAT bgr24...] [OPTIONS ...] [DEPENDS files...])
#
# Compiles the pipeline during the build, and puts it in the target. Its sources then include <NAME.pfk.hpp>,
# whose function NAME() gives the pf::Pipeline. OPTIONS go to `pixfuse compile`, and DEPENDS are the files that
# the pipeline names.
function(pixfuse_embed_pipeline target name pipeline)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "ARCH;FORMAT;OPTIONS;DEPENDS")
  if(NOT TARGET pixfuse::cli)
    message(FATAL_ERROR "pixfuse_embed_pipeline needs the pixfuse program, which a build with PIXFUSE_BUILD_IO has")
  endif()
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "pixfuse_embed_pipeline: '${name}' cannot name a function")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_pipelines)
  set(compiled ${folder}/${name}.pfk)
  get_filename_component(pipeline ${pipeline} ABSOLUTE)
  list(TRANSFORM arg_ARCH PREPEND --arch=)
  list(TRANSFORM arg_FORMAT PREPEND --format=)
  add_custom_command(OUTPUT ${compiled}
    COMMAND pixfuse::cli compile -f ${pipeline} ${arg_ARCH} ${arg_FORMAT} ${arg_OPTIONS} -o ${compiled}
    DEPENDS ${pipeline} ${arg_DEPENDS} pixfuse::cli
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

  file(CONFIGURE OUTPUT ${folder}/${name}.pfk.hpp @ONLY CONTENT [[
#pragma once
#include <pixfuse/pipeline.hpp>

const pf::Pipeline& @name@();
]])
  file(CONFIGURE OUTPUT ${folder}/${name}.pfk.cpp @ONLY CONTENT [[
#include "@name@.pfk.hpp"

asm(R"(.pushsection .rodata
pixfuse_@name@_begin: .incbin "@compiled@"
pixfuse_@name@_end:
.popsection)");
extern "C" __attribute__((visibility("hidden"))) const char pixfuse_@name@_begin[], pixfuse_@name@_end[];

const pf::Pipeline& @name@() {
  static const pf::Pipeline loaded = pf::Pipeline::load_bytes({pixfuse_@name@_begin, pixfuse_@name@_end}, "@name@.pfk");
  return loaded;
}
]])
  set_source_files_properties(${folder}/${name}.pfk.cpp PROPERTIES OBJECT_DEPENDS ${compiled} COMPILE_OPTIONS -fno-lto)
  target_sources(${target} PRIVATE ${folder}/${name}.pfk.cpp ${compiled})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
