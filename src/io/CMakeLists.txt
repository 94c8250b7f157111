# Image files, and batches of them. It is apart from the core so that only those who want codecs link them.
find_package(PNG 1.6 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.3 REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_path(PIXFUSE_HEIF_DIR libheif/heif.h REQUIRED) # The library itself is opened at run time.
find_package(PkgConfig REQUIRED) # CMake has no modules for these, and not all distributions ship package files.
pkg_check_modules(pixfuse_io_modules REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux lcms2 pugixml)

file(GLOB sources CONFIGURE_DEPENDS *.cpp ../batch/*.cpp)
add_library(pixfuse_io ${sources})
add_library(pixfuse::io ALIAS pixfuse_io)
set_target_properties(pixfuse_io PROPERTIES EXPORT_NAME io)
target_include_directories(pixfuse_io PRIVATE ..)
target_include_directories(pixfuse_io SYSTEM PRIVATE ${PIXFUSE_HEIF_DIR})
target_link_libraries(pixfuse_io
  PUBLIC pixfuse PRIVATE fmt::fmt PNG::PNG ZLIB::ZLIB JPEG::JPEG TIFF::TIFF GIF::GIF PkgConfig::pixfuse_io_modules)
