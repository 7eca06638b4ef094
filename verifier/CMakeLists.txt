add_library(verifier STATIC
  base/array.c base/cores.c base/dtype.c base/error.c base/fpmode.c base/hash.c base/scan.c base/index.c base/parse.c
  base/pool.c base/random.c base/room.c base/settings.c base/text.c
  base/interrupts.c base/limit.c base/system.c
  causes/cause.c causes/cells.c causes/clues.c causes/contraction.c causes/diagnose.c
  causes/experiments.c causes/lookalikes.c
  fields/answers.c fields/cell.c fields/contrast.c fields/recheck.c fields/region.c
  fields/spans.c fields/survey.c fields/trajectory.c
  judge/agreement.c judge/audit.c judge/contract.c judge/difference.c judge/judgement.c
  judge/ruling.c judge/sieve.c judge/sparse.c judge/sparse_structure.c judge/subject.c
  operations/allreduce.c operations/complete.c operations/csr.c operations/custom.c
  operations/rows.c operations/operation.c operations/problem.c operations/reduce.c
  operations/scatter.c operations/segments.c operations/stencil.c operations/wave.c
  repeat/batches.c repeat/buffers.c repeat/case.c repeat/census.c repeat/check.c repeat/collective.c
  repeat/contrasts.c repeat/controls.c repeat/field_probes.c repeat/fields.c repeat/inquiry.c
  repeat/invariance.c repeat/probes.c repeat/result.c repeat/tracing.c repeat/verdict.c
  repeat/exhibit.c repeat/findings.c repeat/printed.c repeat/printing.c repeat/trials.c
  repeat/unwritten.c
  store/claim.c store/database.c store/failure.c store/open.c store/queries.c store/rows.c
  store/schema.c store/transaction.c store/write.c
  suite/agenda.c suite/arrays.c suite/attempt.c suite/axes.c suite/cases.c suite/engines.c suite/foreign.c
  suite/extent.c suite/kernels.c suite/plan.c suite/request.c suite/rerun.c suite/run.c
  suite/selection.c suite/sites.c suite/sources.c suite/suite.c suite/verdict.c
  suite/yaml.c suite/yaml_load.c suite/yaml_tree.c)
# No exception flag is read, and this lets loops with comparisons run in vectors.
set_source_files_properties(fields/answers.c fields/survey.c fields/trajectory.c
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
target_include_directories(verifier SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR} ${RANDOM123_INCLUDE_DIR})
target_link_libraries(verifier PRIVATE PkgConfig::SQLITE PkgConfig::YAML PkgConfig::ZSTD m
                      OpenMP::OpenMP_C)

add_subdirectory(bisect)
add_subdirectory(explain)
add_subdirectory(history)
add_subdirectory(order)
add_subdirectory(plots)
add_subdirectory(study)
add_subdirectory(shrink)
add_subdirectory(sweep)
add_subdirectory(timing)

# Only runners need it.
add_library(schedule STATIC
  schedule/atomics.c schedule/fiber.c schedule/free.c schedule/pes.c schedule/picker.c
  schedule/seeded.c schedule/switch.S schedule/team.c)
target_link_libraries(schedule PUBLIC verifier OpenMP::OpenMP_C)

install(FILES include/detcheck/detcheck.h include/detcheck/plugin.h include/detcheck/types.h
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/detcheck)

detcheck_test(tests/test_dtype.c verifier)
detcheck_test(tests/test_scan.c verifier)
detcheck_test(tests/test_schedule.c schedule)
detcheck_test(tests/test_statistics.c verifier)
detcheck_test(tests/test_text.c verifier)
