cmake_minimum_required(VERSION 3.22)
project(detcheck VERSION 0.1.0 LANGUAGES C ASM
        DESCRIPTION "A correctness and determinism verifier for parallel numerical kernels")

option(DETCHECK_CUDA "Build the simulated GPU and the CUDA kernels, if the toolkit is there" ON)
option(DETCHECK_CUDA_KERNELS "With it, compile the CUDA kernels, which takes most of the time" ON)
option(DETCHECK_MPI "Build programs for the MPI and OpenSHMEM libraries that are there" ON)
option(DETCHECK_TESTS "Build the tests, which need cmocka" OFF)
option(DETCHECK_WERROR "Treat the compiler's warnings as errors" OFF)
option(DETCHECK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(DETCHECK_FUZZ "Link the fuzz targets with libFuzzer, as scripts/fuzz does" OFF)
set(DETCHECK_CUDA_OBJECTS "" CACHE PATH "An up-to-date build whose compiled CUDA kernels to use")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layout.cmake)
include(cmake/Cuda.cmake)
include(cmake/Tests.cmake)

add_subdirectory(verifier)
add_subdirectory(oracles)
add_subdirectory(corpus)
add_subdirectory(reports)
add_subdirectory(adapters)

include(cmake/Python.cmake)
include(cmake/Packages.cmake)
