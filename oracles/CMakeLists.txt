add_library(oracles STATIC bound.c fold.c grid_bound.c grid_exact.c grid_fast.c norms.c oracle.c round.c)
# No exception flag is read, and this lets loops with comparisons run in vectors.
set_source_files_properties(grid_fast.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
target_link_libraries(oracles PUBLIC verifier PkgConfig::MPFR PRIVATE OpenMP::OpenMP_C)

detcheck_test(tests/test_bound.c oracles)
detcheck_test(tests/test_oracle.c oracles)
