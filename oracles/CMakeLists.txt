add_library(oracles STATIC authority.c bound.c fold.c grid_bound.c grid_derive.c grid_exact.c
                           norms.c round.c)
add_subdirectory(bench)
add_subdirectory(fast)
include(bench/grid.cmake)
target_link_libraries(oracles PUBLIC verifier PkgConfig::MPFR PRIVATE OpenMP::OpenMP_C)

detcheck_test(tests/test_bound.c oracles)
detcheck_test(tests/test_fast.c oracles OpenMP::OpenMP_C)
detcheck_test(tests/test_grids.c oracles OpenMP::OpenMP_C)
detcheck_test(tests/test_judging.c oracles)
detcheck_test(tests/test_oracle.c oracles)
