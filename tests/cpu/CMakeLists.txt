find_package(hwy REQUIRED)

pixfuse_add_tests(cpu *.cpp)
target_link_libraries(cpu_tests PRIVATE hwy::hwy)
set_tests_properties(cpu PROPERTIES COST 50)
