# The native half of the Python package. pip runs this: see docs/pytorch.md.
cmake_minimum_required(VERSION 3.24)
project(wavekit_torch LANGUAGES CXX)

set(WAVEKIT_BACKEND cuda CACHE STRING "What the operators run on: cuda, hip or emulator")
set(CMAKE_CUDA_ARCHITECTURES native CACHE STRING "The NVIDIA GPUs to compile for")

add_subdirectory(../.. wavekit EXCLUDE_FROM_ALL)
include(../../cmake/programs.cmake)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
set_source_files_properties(${sources} PROPERTIES LANGUAGE ${WAVEKIT_LANGUAGE})
add_library(wavekit_torch MODULE ${sources})
target_link_libraries(wavekit_torch PRIVATE wavekit_backend)
target_compile_options(wavekit_torch PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xfatbin=-compress-all>)
set_target_properties(wavekit_torch PROPERTIES ${WAVEKIT_LANGUAGE}_VISIBILITY_PRESET hidden)
install(TARGETS wavekit_torch DESTINATION wavekit_torch)
