# Each example checks its own result, so each is also a test.
foreach(name IN ITEMS color_matrix negate gray pyramid framebuffer)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE pixfuse::pixfuse)
  add_test(NAME example_${name} COMMAND example_${name})
endforeach()
