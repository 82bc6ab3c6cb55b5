# What depends on the consumer's own CMake and machine, so an installed WaveKit runs this too.

set(WAVEKIT_EMULATOR_WAVE_SIZE 64 CACHE STRING "Lanes in an emulated wave: 32 or 64")

# BUILD_INTERFACE keeps the choice out of the exported target.
function(wavekit_require_cuda20 target)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # These don't know that nvcc has C++20.
    target_compile_options(${target} INTERFACE
      $<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>>)
  else()
    target_compile_features(${target} INTERFACE $<BUILD_INTERFACE:cuda_std_20>)
  endif()
endfunction()

# Further arguments go to add_library.
function(wavekit_add_emulator target)
  find_package(Boost CONFIG QUIET COMPONENTS context)
  if(NOT TARGET Boost::context)
    message(STATUS "WaveKit: Boost.Context was not found, so there is no wavekit::emulator target")
    return()
  endif()
  add_library(${target} INTERFACE ${ARGN})
  target_link_libraries(${target} INTERFACE wavekit::wavekit Boost::context)
  target_compile_definitions(${target} INTERFACE WAVEKIT_EMULATE=${WAVEKIT_EMULATOR_WAVE_SIZE})
endfunction()
