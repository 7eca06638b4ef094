add_library(corpus STATIC
  generators/design.c generators/generate.c generators/layouts.c generators/sets.c
  generators/values.c)
target_link_libraries(corpus PUBLIC verifier)

add_library(cpu_arithmetic STATIC
  kernels/cpu/exact_sum.c kernels/cpu/formats.c kernels/cpu/reducer.c)
target_link_libraries(cpu_arithmetic PUBLIC m)

detcheck_plugin(cpu
  kernels/cpu/plugin.c kernels/cpu/reduce.c kernels/cpu/scan.c kernels/cpu/scatter.c
  kernels/cpu/segments.c)
target_link_libraries(plugin_cpu PRIVATE cpu_arithmetic)

detcheck_plugin(faulty
  kernels/faulty/memory.c kernels/faulty/order.c kernels/faulty/plugin.c
  kernels/faulty/structure.c kernels/faulty/updates.c kernels/faulty/values.c)
target_link_libraries(plugin_faulty PRIVATE cpu_arithmetic)
# Its bugs are for detcheck to find, not for a sanitizer.
target_compile_options(plugin_faulty PRIVATE -fno-sanitize=all)

foreach(suite quick selftest)
  configure_file(suites/${suite}.yaml ${PROJECT_BINARY_DIR}/lib/detcheck/suites/${suite}.yaml
                 COPYONLY)
  install(FILES suites/${suite}.yaml DESTINATION ${DETCHECK_HOME}/suites)
endforeach()

detcheck_test(tests/test_arithmetic.c cpu_arithmetic verifier)
