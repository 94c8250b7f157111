file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(pixfuse PRIVATE ${sources})
