# A project of your own that builds the demo. Copy it anywhere, with example/demo.cpp beside it.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

set(WAVEKIT_URL "" CACHE STRING "A git URL to fetch WaveKit from, if it isn't installed")
set(GPU_LANGUAGE "" CACHE STRING "CUDA or HIP; without it, the demo runs on the emulator")

if(WAVEKIT_URL)
  include(FetchContent)
  FetchContent_Declare(wavekit GIT_REPOSITORY ${WAVEKIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(wavekit)
else()
  find_package(wavekit 0.2 REQUIRED)
endif()

add_executable(demo demo.cpp)
if(GPU_LANGUAGE)
  enable_language(${GPU_LANGUAGE})
  set_source_files_properties(demo.cpp PROPERTIES LANGUAGE ${GPU_LANGUAGE})
  target_link_libraries(demo PRIVATE wavekit::wavekit)
else()
  target_link_libraries(demo PRIVATE wavekit::emulator)
endif()
