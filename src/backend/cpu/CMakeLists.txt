file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(pixfuse PRIVATE ${sources})
target_link_libraries(pixfuse PRIVATE hwy::hwy TBB::tbb)
