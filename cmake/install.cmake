# The headers and a package for find_package(wavekit), the same on every machine. CPack archives them.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/wavekit)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/wavekit TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(TARGETS wavekit EXPORT wavekit-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT wavekit-targets NAMESPACE wavekit:: DESTINATION ${package_dir})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/wavekit-config-version.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
  ${CMAKE_CURRENT_LIST_DIR}/usage.cmake
  ${CMAKE_CURRENT_LIST_DIR}/wavekit-config.cmake
  ${PROJECT_BINARY_DIR}/wavekit-config-version.cmake
  DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME wavekit-${PROJECT_VERSION})
  set(CPACK_PACKAGE_VENDOR WaveKit)
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(\\\\.git|build)/")
  include(CPack)
endif()
