# wavekit::wavekit for HIP, CUDA and plain C++ sources; wavekit::emulator to run kernels on the CPU.

add_library(wavekit INTERFACE)
add_library(wavekit::wavekit ALIAS wavekit)
target_include_directories(wavekit INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(wavekit INTERFACE cxx_std_20 hip_std_20)
if(CMAKE_VERSION VERSION_LESS 3.25.2) # These don't know that nvcc has C++20.
  target_compile_options(wavekit INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
else()
  target_compile_features(wavekit INTERFACE cuda_std_20)
endif()

set(WAVEKIT_EMULATOR_WAVE_SIZE 64 CACHE STRING "Lanes in an emulated wave: 32 or 64")
find_package(Boost CONFIG QUIET COMPONENTS context)
if(TARGET Boost::context)
  add_library(wavekit_emulator INTERFACE)
  add_library(wavekit::emulator ALIAS wavekit_emulator)
  target_link_libraries(wavekit_emulator INTERFACE wavekit Boost::context)
  target_compile_definitions(wavekit_emulator INTERFACE
    WAVEKIT_EMULATE=${WAVEKIT_EMULATOR_WAVE_SIZE})
else()
  message(STATUS "WaveKit: Boost.Context was not found, so there is no wavekit::emulator target")
endif()
