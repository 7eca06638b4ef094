add_library(corpus STATIC
  generators/design.c generators/generate.c generators/layouts.c generators/sets.c
  generators/values.c)
target_link_libraries(corpus PUBLIC verifier)

detcheck_plugin(cpu
  kernels/cpu/exact_sum.c kernels/cpu/formats.c kernels/cpu/plugin.c kernels/cpu/reduce.c
  kernels/cpu/reducer.c kernels/cpu/scan.c kernels/cpu/scatter.c kernels/cpu/segments.c)

detcheck_plugin(faulty kernels/cpu/formats.c kernels/cpu/reducer.c
  kernels/faulty/memory.c kernels/faulty/order.c kernels/faulty/plugin.c
  kernels/faulty/structure.c kernels/faulty/updates.c kernels/faulty/values.c)
# Its bugs are for detcheck to find, not for a sanitizer.
target_compile_options(plugin_faulty PRIVATE -fno-sanitize=all)

foreach(suite quick selftest)
  configure_file(suites/${suite}.yaml ${PROJECT_BINARY_DIR}/lib/detcheck/suites/${suite}.yaml
                 COPYONLY)
  install(FILES suites/${suite}.yaml DESTINATION ${DETCHECK_HOME}/suites)
endforeach()
