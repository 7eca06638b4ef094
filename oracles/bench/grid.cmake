add_executable(bench_grid EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/grid.c)
target_link_libraries(bench_grid PRIVATE oracles OpenMP::OpenMP_C m)
set_target_properties(bench_grid PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
