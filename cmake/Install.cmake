# Installs the headers, the libraries, the program, a CMake package and pkg-config files.
# Each finds the others by relative paths, so the prefix can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/pixfuse)
set(pc_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
set(generated ${PROJECT_BINARY_DIR}/package)
get_target_property(library_type pixfuse TYPE)
string(COMPARE EQUAL ${library_type} STATIC_LIBRARY static)

# Lets an installed target, which lies in `folder`, find the shared libraries of this prefix.
function(pixfuse_set_rpath target folder)
  if(NOT static AND NOT DEFINED CMAKE_INSTALL_RPATH)
    file(RELATIVE_PATH to_libraries ${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "$ORIGIN/${to_libraries}")
  endif()
endfunction()

# Installs `target` as pixfuse::COMPONENT, and as the pkg-config module of the target's name with a hyphen.
# USES are the modules that its headers need. MODULES and LIBS are what only its code needs.
function(pixfuse_install_library target component)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "DESCRIPTION;USES;MODULES;LIBS" "")
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${component}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  pixfuse_set_rpath(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
  install(TARGETS ${target} EXPORT ${target}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${target}-targets NAMESPACE pixfuse:: DESTINATION ${package_dir})

  # A static library's users link its dependencies too, and should not have to ask for --static.
  if(static)
    string(STRIP "${arg_USES} ${arg_MODULES}" requires)
    string(STRIP "-l${target} ${arg_LIBS}" libs)
  else()
    set(requires ${arg_USES})
    set(libs -l${target})
  endif()
  string(REPLACE _ - module ${target})
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/library.pc.in ${generated}/${module}.pc @ONLY)
  install(FILES ${generated}/${module}.pc DESTINATION ${pc_dir})
endfunction()

pixfuse_install_library(pixfuse pixfuse
  DESCRIPTION "${PROJECT_DESCRIPTION}" MODULES "fmt libhwy" LIBS "-pthread -l${CMAKE_DL_LIBS}")
install(DIRECTORY include/pixfuse TYPE INCLUDE REGEX "/(batch|file_options|io)\\.hpp$" EXCLUDE)

if(TARGET pixfuse_io)
  pixfuse_install_library(pixfuse_io io
    DESCRIPTION "Image files for pixfuse" USES "pixfuse = ${PROJECT_VERSION}"
    MODULES "libpng zlib libjpeg libtiff-4 libwebp libwebpdemux libwebpmux lcms2 pugixml" LIBS -lgif)
  install(FILES include/pixfuse/batch.hpp include/pixfuse/file_options.hpp include/pixfuse/io.hpp
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/pixfuse)
endif()

foreach(program pixfuse_cli pixfuse_view)
  if(TARGET ${program})
    pixfuse_set_rpath(${program} ${CMAKE_INSTALL_FULL_BINDIR})
    install(TARGETS ${program} EXPORT ${program}-targets)
  endif()
endforeach()
if(TARGET pixfuse_cli)
  set_target_properties(pixfuse_cli PROPERTIES EXPORT_NAME cli)
  install(EXPORT pixfuse_cli-targets NAMESPACE pixfuse:: DESTINATION ${package_dir})
endif()

configure_file(cmake/pixfuse-config.cmake.in ${generated}/pixfuse-config.cmake @ONLY)
write_basic_package_version_file(${generated}/pixfuse-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}/pixfuse-config.cmake ${generated}/pixfuse-config-version.cmake cmake/EmbedPipeline.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
