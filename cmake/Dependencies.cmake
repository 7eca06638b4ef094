# The libraries that detcheck uses. scripts/packages names their Debian packages.

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.1)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.37)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip>=1.5)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

# These two are used as headers alone.
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

# The simulated GPU needs the toolkit's headers, and the names in its runtime.
if(DETCHECK_CUDA)
  find_package(CUDAToolkit 13 QUIET)
endif()
if(DETCHECK_CUDA AND CUDAToolkit_FOUND)
  set(DETCHECK_HAS_CUDA ON)
  pkg_check_modules(LZ4 REQUIRED IMPORTED_TARGET liblz4)
else()
  message(STATUS "Building without the simulated GPU, which needs the CUDA 13 toolkit")
endif()
