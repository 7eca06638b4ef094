# `cpack` in the build folder makes a .deb, and the target package_source a source archive.

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The detcheck maintainers" CACHE STRING "The Maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
    "detcheck runs a reduction, scan, scatter, collective or stencil many times
against an exact oracle, and says whether the result is right, whether its
bits repeat, and if not, why.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackDebian.cmake)

# Git says what belongs in the archive, where CPack would take all that lies in the checkout.
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME ${PROJECT_NAME}-${PROJECT_VERSION})
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")
set(CPACK_INSTALL_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackSources.cmake)

include(CPack)
