# What a user's own project starts from: the files that `detcheck init` writes, and the CMake package.

target_sources(libdetcheck PRIVATE folders.c init.c)
foreach(file detcheck.yaml detcheck_plugin.c workflow.yml)
  detcheck_ship(files/${file} starter/${file})
endforeach()

file(RELATIVE_PATH home_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/detcheck
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
target_compile_definitions(libdetcheck PRIVATE DC_HOME_TO_INCLUDE="${home_to_include}")

set(package ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/detcheck)
file(RELATIVE_PATH package_to_bin ${package} ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH package_to_include ${package} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${PROJECT_SOURCE_DIR}/cmake/detcheckConfig.cmake.in detcheckConfig.cmake.in @ONLY)
file(GENERATE OUTPUT package/detcheckConfig.cmake
     INPUT ${CMAKE_CURRENT_BINARY_DIR}/detcheckConfig.cmake.in)

# No release breaks what was written against an earlier one.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(package/detcheckConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/package/detcheckConfig.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/package/detcheckConfigVersion.cmake
              ${PROJECT_SOURCE_DIR}/cmake/detcheckAddTest.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/detcheck)
