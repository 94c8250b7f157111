# Runs one small row of the benchmark BENCH on the CPU, and checks its JSON.
cmake_minimum_required(VERSION 3.22)

file(REMOVE row.json)
execute_process(COMMAND ${BENCH} --device cpu --replays 1 --json row.json gray-557x313
                COMMAND_ERROR_IS_FATAL ANY)
file(READ row.json json)

# The answer of string(JSON) to `query` at the path that follows must be `expected`.
function(expect expected query)
  string(JSON actual ${query} "${json}" ${ARGN})
  if(NOT actual STREQUAL expected)
    message(SEND_ERROR "${query} of ${ARGN} is '${actual}', not '${expected}'")
  endif()
endfunction()

math(EXPR bytes "557 * 313 * (4 + 1)")
expect(cpu GET device)
expect(1 LENGTH rows)
expect(gray-557x313 GET rows 0 name)
expect(${bytes} GET rows 0 bytes_moved)
expect(checked GET rows 0 verdict)
expect(NUMBER TYPE rows 0 contenders pixfuse microseconds)
expect(NUMBER TYPE rows 0 contenders copy microseconds)
expect(NUMBER TYPE rows 0 over_copy)
