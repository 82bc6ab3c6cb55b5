# How the project's own programs are compiled: the same .cpp files for whichever back end is chosen.

set(WAVEKIT_BACKEND emulator CACHE STRING "What the programs run on: emulator, cuda or hip")
option(WAVEKIT_SANITIZE "Run the emulator under AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(wavekit_backend INTERFACE)
target_link_libraries(wavekit_backend INTERFACE wavekit::wavekit)
target_compile_options(wavekit_backend INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX,HIP>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall$<COMMA>-Wextra>")

if(WAVEKIT_BACKEND STREQUAL "emulator")
  if(NOT TARGET wavekit::emulator)
    message(FATAL_ERROR "The emulator needs Boost.Context: install libboost-context-dev.")
  endif()
  set(WAVEKIT_LANGUAGE CXX)
  target_link_libraries(wavekit_backend INTERFACE wavekit::emulator)
elseif(WAVEKIT_BACKEND MATCHES "^(cuda|hip)$")
  string(TOUPPER ${WAVEKIT_BACKEND} WAVEKIT_LANGUAGE)
  enable_language(${WAVEKIT_LANGUAGE})
else()
  message(FATAL_ERROR "WAVEKIT_BACKEND is '${WAVEKIT_BACKEND}': use emulator, cuda or hip.")
endif()

# CMake takes ROCm's folder for one that the loader searches, which is a step users may skip.
if(WAVEKIT_BACKEND STREQUAL "hip")
  list(APPEND CMAKE_BUILD_RPATH ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib)
endif()

if(WAVEKIT_SANITIZE)
  if(NOT WAVEKIT_BACKEND STREQUAL "emulator")
    message(FATAL_ERROR "WAVEKIT_SANITIZE is for the emulator.")
  endif()
  target_compile_options(wavekit_backend INTERFACE
    -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(wavekit_backend INTERFACE -fsanitize=address,undefined)
endif()

function(wavekit_add_program name)
  add_executable(${name} ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ${WAVEKIT_LANGUAGE})
  target_link_libraries(${name} PRIVATE wavekit_backend)
endfunction()
