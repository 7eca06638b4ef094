target_sources(verifier PRIVATE merges.c pace.c search.c stretches.c)

detcheck_test(tests/test_bisect_search.c verifier)
