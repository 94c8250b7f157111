find_package(hwy 1.0.3 REQUIRED)
find_package(TBB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(pixfuse PRIVATE ${sources})
target_link_libraries(pixfuse PRIVATE hwy::hwy TBB::tbb)
