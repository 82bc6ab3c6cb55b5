# Small shared libraries that use WaveKit, each built as some users build theirs. test_builds calls them.

# wavekit_user_library(NAME [HOST flags...] [CUDA flags...] [HIP flags...])
# HOST flags go to the C++ compiler, to HIP's, and to nvcc's host compiler.
function(wavekit_user_library name)
  cmake_parse_arguments(PARSE_ARGV 1 flags "" "" "HOST;CUDA;HIP")
  set(source ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libraries/${name}.cpp)
  set_source_files_properties(${source} PROPERTIES LANGUAGE ${WAVEKIT_LANGUAGE})
  add_library(user_${name} SHARED ${source})
  target_link_libraries(user_${name} PRIVATE wavekit_backend)
  target_include_directories(user_${name} PRIVATE ${PROJECT_SOURCE_DIR}/test)
  if(WAVEKIT_LANGUAGE STREQUAL "CUDA")
    list(TRANSFORM flags_HOST PREPEND -Xcompiler=)
  endif()
  target_compile_options(user_${name} PRIVATE ${flags_HOST} ${flags_${WAVEKIT_LANGUAGE}})
  target_link_libraries(test_builds PRIVATE user_${name})
endfunction()

# These two export every inline function, so that the loader mixes their copies.
wavekit_user_library(softmax HOST -fno-inline)
wavekit_user_library(topk HOST -fno-inline)
# An older GPU than the caller's context is made for.
set_target_properties(user_softmax PROPERTIES CUDA_ARCHITECTURES 80-virtual)

# This one exports none, so that it runs its own.
wavekit_user_library(fast_math HOST -ffast-math -fvisibility=hidden CUDA --use_fast_math
  HIP -fgpu-flush-denormals-to-zero)
wavekit_user_library(per_thread CUDA --default-stream=per-thread HIP -fgpu-default-stream=per-thread)
wavekit_user_library(no_exceptions HOST -fno-exceptions)
wavekit_user_library(system_headers)

add_test(NAME compile_as_cpp17 COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only
  -I${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/example/quickstart.cpp)
set_tests_properties(compile_as_cpp17 PROPERTIES
  PASS_REGULAR_EXPRESSION "WaveKit needs C\\+\\+20" FAIL_REGULAR_EXPRESSION "error:.*error:.*error:")
