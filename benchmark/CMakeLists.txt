set(WAVEKIT_BENCHMARK_TYPES "" CACHE STRING "Only these element types, such as 'f32 bf16'")

find_package(benchmark REQUIRED)

file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
set_source_files_properties(${harness} PROPERTIES LANGUAGE ${WAVEKIT_LANGUAGE})
add_library(benchmark_harness OBJECT ${harness})
target_include_directories(benchmark_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(benchmark_harness PUBLIC wavekit_backend benchmark::benchmark)
target_compile_definitions(benchmark_harness PUBLIC
  WAVEKIT_BENCHMARK_TYPES="${WAVEKIT_BENCHMARK_TYPES}")

file(GLOB families CONFIGURE_DEPENDS ops/*.cpp)
wavekit_add_program(benchmark_wavekit ${families})
target_link_libraries(benchmark_wavekit PRIVATE benchmark_harness)

# The emulator runs a kernel inside its launch, so it has no host time to tell apart.
if(NOT WAVEKIT_BACKEND STREQUAL "emulator")
  wavekit_add_program(benchmark_host_time host_time.cpp)
endif()

if(WAVEKIT_BACKEND STREQUAL "cuda")
  wavekit_add_program(benchmark_cub peers/cub.cu)
  target_link_libraries(benchmark_cub PRIVATE benchmark_harness)
endif()
