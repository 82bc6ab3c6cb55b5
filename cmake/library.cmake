# wavekit::wavekit for HIP, CUDA and plain C++ sources; wavekit::emulator to run kernels on the CPU.

add_library(wavekit INTERFACE)
add_library(wavekit::wavekit ALIAS wavekit)
target_include_directories(wavekit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(wavekit INTERFACE cxx_std_20 hip_std_20)

include(${CMAKE_CURRENT_LIST_DIR}/usage.cmake)
wavekit_require_cuda20(wavekit)
wavekit_add_emulator(wavekit_emulator)
if(TARGET wavekit_emulator)
  add_library(wavekit::emulator ALIAS wavekit_emulator)
endif()

option(WAVEKIT_INSTALL "Add WaveKit's install rules" ${PROJECT_IS_TOP_LEVEL})
if(WAVEKIT_INSTALL)
  include(${CMAKE_CURRENT_LIST_DIR}/install.cmake)
endif()
