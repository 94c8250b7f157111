# Adds a test that runs pytest on a folder. It is skipped where Python or its packages are missing.
# Further arguments name the modules that only this folder needs.
function(pixfuse_add_pytest name folder)
  find_package(Python3 COMPONENTS Interpreter)
  set(script [["$0" -c "import $2" || exit 77; exec "$0" -m pytest -q "$1"]])
  string(JOIN , modules cv2 numpy PIL pytest ${ARGN})
  if(NOT Python3_FOUND)
    set(Python3_EXECUTABLE python3)
  endif()
  add_test(NAME ${name} COMMAND sh -c "${script}" ${Python3_EXECUTABLE} ${folder} ${modules}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()
