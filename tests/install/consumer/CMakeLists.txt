# A project of someone else's, which uses an installed pixfuse, or else the sources at PIXFUSE_SOURCE.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(PIXFUSE_SOURCE)
  add_subdirectory(${PIXFUSE_SOURCE} pixfuse EXCLUDE_FROM_ALL)
else()
  find_package(pixfuse 0.1 REQUIRED COMPONENTS ${COMPONENTS})
endif()

add_executable(core core.cpp)
target_link_libraries(core PRIVATE pixfuse::pixfuse)

if(io IN_LIST COMPONENTS)
  add_executable(files files.cpp)
  target_link_libraries(files PRIVATE pixfuse::io)
endif()

if(EMBEDS)
  add_executable(embedded embedded.cpp)
  target_link_libraries(embedded PRIVATE pixfuse::pixfuse)
  pixfuse_embed_pipeline(embedded negative negative.pf ARCH sm_90 FORMAT gray8)
endif()
