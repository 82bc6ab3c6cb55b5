cmake_minimum_required(VERSION 3.22)
project(wavekit VERSION 0.2.0 DESCRIPTION "Tensor operations for GPUs" LANGUAGES CXX)

include(cmake/library.cmake)

# A project that adds this one as a subdirectory gets the library's targets and nothing else.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(BUILD_TESTING "Build the tests and examples" ON)
option(WAVEKIT_BUILD_BENCHMARK "Build the benchmark" OFF)

if(BUILD_TESTING OR WAVEKIT_BUILD_BENCHMARK)
  include(cmake/programs.cmake)
endif()
if(BUILD_TESTING)
  enable_testing()
  include(cmake/ranks.cmake)
  add_subdirectory(test)
  add_subdirectory(example)
endif()
if(WAVEKIT_BUILD_BENCHMARK)
  add_subdirectory(benchmark)
endif()
