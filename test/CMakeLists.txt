# Each folder is one program. docs/building.md says what the file names mean.

option(WAVEKIT_TEST_FULL "Test the full product of types" OFF)

find_package(GTest REQUIRED)
add_library(wavekit_testing INTERFACE)
target_include_directories(wavekit_testing INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(wavekit_testing INTERFACE GTest::gtest_main)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(FILTER sources EXCLUDE REGEX "^isa/")

if(WAVEKIT_TEST_FULL)
  target_compile_definitions(wavekit_testing INTERFACE WAVEKIT_TEST_FULL)
else()
  list(FILTER sources EXCLUDE REGEX "_full_test\\.cpp$")
endif()

if(WAVEKIT_BACKEND STREQUAL "emulator")
  list(FILTER sources EXCLUDE REGEX "_large_test\\.cpp$")
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
  target_link_libraries(wavekit_testing INTERFACE ${RAPIDCHECK_LIBRARY})
else()
  list(FILTER sources EXCLUDE REGEX "_(property|host)_test\\.cpp$|^platform/emulator.*_test\\.cpp$")
endif()

set(folders ${sources})
list(FILTER folders INCLUDE REGEX "_test\\.cpp$")
list(TRANSFORM folders REPLACE "[^/]+$" "")
list(TRANSFORM folders PREPEND "test/")
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  string(REGEX REPLACE "^test/(.*)" "^\\1[^/]+$" in_folder ${folder})
  set(files ${sources})
  list(FILTER files INCLUDE REGEX ${in_folder})
  string(REGEX REPLACE "/$" "" name ${folder})
  string(REPLACE "/" "_" name ${name})
  if(name STREQUAL "test") # CMake keeps that name for itself.
    set(name test_wavekit)
  endif()

  wavekit_add_program(${name} ${files})
  target_link_libraries(${name} PRIVATE wavekit_testing)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")

  if(WAVEKIT_LANGUAGE STREQUAL "CXX")
    if(precompiled_by)
      target_precompile_headers(${name} REUSE_FROM ${precompiled_by})
    else()
      target_precompile_headers(${name} PRIVATE <gtest/gtest.h>)
      set(precompiled_by ${name})
    endif()
  endif()
  # Two programs with tensors of many gigabytes may not fit on one GPU together.
  if(files MATCHES "_large_test\\.cpp")
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu_memory)
  endif()
endforeach()
