# Programs that run on several ranks. Without MPI or NCCL, the files that need it are left out.

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_FOUND)
  message(WARNING "There is no MPI, so its tests and example are left out: install libopenmpi-dev.")
endif()

if(WAVEKIT_BACKEND STREQUAL "cuda")
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  find_library(NCCL_LIBRARY nccl HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
elseif(WAVEKIT_BACKEND STREQUAL "hip")
  find_path(NCCL_INCLUDE_DIR rccl/rccl.h HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT}/include)
  find_library(NCCL_LIBRARY rccl HINTS ${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib)
endif()
if(NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  add_library(wavekit_nccl INTERFACE)
  target_include_directories(wavekit_nccl SYSTEM INTERFACE ${NCCL_INCLUDE_DIR})
  target_link_libraries(wavekit_nccl INTERFACE ${NCCL_LIBRARY})
endif()

# Runs a program under mpirun as a test. Further arguments go to the program.
function(wavekit_test_on_ranks program ranks)
  set(name ${program}_on_${ranks})
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
    $<TARGET_FILE:${program}> ${ARGN})
  set(environment
    # Open MPI may run as root and on few cores, as in a container.
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none
    OMPI_MCA_btl_vader_single_copy_mechanism=none
    # Nothing leaves this machine.
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo NCCL_SOCKET_IFNAME=lo
    # Open MPI leaks.
    ASAN_OPTIONS=detect_leaks=0)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()
