# What find_package(wavekit) loads.

if(NOT TARGET wavekit::wavekit)
  include(${CMAKE_CURRENT_LIST_DIR}/wavekit-targets.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/usage.cmake)
  wavekit_require_cuda20(wavekit::wavekit)
  wavekit_add_emulator(wavekit::emulator IMPORTED)
endif()
