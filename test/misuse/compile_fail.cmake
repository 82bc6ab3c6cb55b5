# Misuses that must fail to compile, each with the library's own sentence as the first error.

find_package(Python3 3.10 COMPONENTS Interpreter)
# The sanitizers' build would only repeat these.
if(NOT Python3_FOUND OR WAVEKIT_SANITIZE)
  return()
endif()

function(wavekit_test_first_errors name cases)
  add_test(NAME ${name}
    COMMAND Python3::Interpreter first_errors.py ${cases} ${ARGN}
      -std=c++20 -I${PROJECT_SOURCE_DIR}/include
    WORKING_DIRECTORY ${CMAKE_CURRENT_FUNCTION_LIST_DIR} COMMAND_EXPAND_LISTS)
endfunction()

wavekit_test_first_errors(compile_without_back_end "--precompile;no_back_end.txt"
  ${CMAKE_CXX_COMPILER})

# The GPU compilers read the headers again for each case, which takes minutes.
if(WAVEKIT_BACKEND STREQUAL "emulator")
  set(boost_folders $<TARGET_PROPERTY:wavekit_backend,INTERFACE_INCLUDE_DIRECTORIES>)
  wavekit_test_first_errors(compile_misuses "--precompile;wont_compile.txt" ${CMAKE_CXX_COMPILER}
    -DWAVEKIT_EMULATE=64 "-I$<JOIN:${boost_folders},$<SEMICOLON>-I>")
elseif(WAVEKIT_TEST_FULL AND WAVEKIT_BACKEND STREQUAL "cuda")
  wavekit_test_first_errors(compile_misuses wont_compile.txt ${CMAKE_CUDA_COMPILER}
    -x cu -arch=sm_90 -ptx -o /dev/null)
elseif(WAVEKIT_TEST_FULL)
  separate_arguments(hip_flags NATIVE_COMMAND "${CMAKE_HIP_FLAGS}")
  wavekit_test_first_errors(compile_misuses wont_compile.txt ${CMAKE_HIP_COMPILER} ${hip_flags}
    -x hip --offload-arch=gfx942 -fsyntax-only)
endif()
