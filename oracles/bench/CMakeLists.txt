# What scripts/bench builds. The inexact loops get all that the compiler can do for this machine.
add_executable(bench_groups EXCLUDE_FROM_ALL groups.c plain.c)
set_source_files_properties(plain.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native")
target_link_libraries(bench_groups PRIVATE oracles OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)
set_target_properties(bench_groups PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
