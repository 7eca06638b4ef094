add_library(oracles STATIC bound.c fold.c oracle.c round.c)
target_link_libraries(oracles PUBLIC verifier PkgConfig::MPFR)

detcheck_test(tests/test_bound.c oracles)
detcheck_test(tests/test_oracle.c oracles)
