add_library(sim_models OBJECT sim/models.c)
if(DETCHECK_HAS_CUDA)
  add_subdirectory(sim)
endif()

add_library(libdetcheck SHARED
  api/build.c api/build_cub.c api/build_pe.c api/caller.c api/command.c api/compare.c
  api/doctor.c api/environment.c api/exact.c api/home.c api/list.c api/outcome.c
  api/registry.c api/report.c api/request.c api/run.c api/simulate.c api/verify.c
  jobs/choose.c jobs/executor.c jobs/keeping.c jobs/launch.c jobs/pe/wire.c jobs/programs.c
  programs/call.c programs/child.c programs/executor.c programs/expression.c programs/function.c
  programs/metric.c programs/placeholders.c
  runner/ahead.c runner/arena.c runner/catalogue.c runner/devices.c runner/executor.c
  runner/process.c)
target_link_libraries(libdetcheck PRIVATE sim_models corpus oracles reports verifier
                      OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
target_link_options(libdetcheck PRIVATE LINKER:--version-script,${exports})
set_target_properties(libdetcheck PROPERTIES LINK_DEPENDS ${exports}
                      OUTPUT_NAME detcheck VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
string(REGEX REPLACE "[\"\\\\;]" "" flags "${DETCHECK_FLAGS}")
target_compile_definitions(libdetcheck PRIVATE DC_HAS_CUDA_KERNELS=$<BOOL:${DETCHECK_HAS_NVCC}>
                           DC_VERSION="${PROJECT_VERSION}" "DC_FLAGS=\"${flags}\""
                           "DC_COMPILER=\"${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}\"")

add_executable(runner
  runner/cuda.c runner/disturb.c runner/host.c runner/load.c runner/main.c runner/simulator.c)
target_link_libraries(runner PRIVATE schedule ${CMAKE_DL_LIBS})
set_target_properties(runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/detcheck)

if(DETCHECK_HAS_CUDA)
  set_target_properties(runner PROPERTIES BUILD_RPATH ${CUDAToolkit_LIBRARY_DIR}
                        INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()

add_subdirectory(bisect)
add_subdirectory(cli)
add_subdirectory(exec)
add_subdirectory(files)
add_subdirectory(history)
add_subdirectory(jobs)
add_subdirectory(kit)
add_subdirectory(shrink)
add_subdirectory(race)
add_subdirectory(slurm)
add_subdirectory(starter)
add_subdirectory(study)
add_subdirectory(sweep)
add_subdirectory(timing)

if(DETCHECK_TESTS OR DETCHECK_FUZZ)
  add_subdirectory(fuzz)
endif()

install(TARGETS libdetcheck)
install(TARGETS runner DESTINATION ${DETCHECK_HOME})

detcheck_test(tests/test_api.c libdetcheck)
detcheck_test(tests/test_whole_json.c libdetcheck PkgConfig::JANSSON)
