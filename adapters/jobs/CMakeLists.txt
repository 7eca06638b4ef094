target_sources(libdetcheck PRIVATE folder.c scratch.c srun.c)

add_executable(keeper folder.c keeper.c)
set_target_properties(keeper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/detcheck)
install(TARGETS keeper DESTINATION ${DETCHECK_HOME})

# For `detcheck build`.
foreach(source library.h main.c mpi.c openshmem.c wire.c wire.h)
  detcheck_ship(pe/${source} sources/adapters/jobs/pe/${source})
endforeach()

# The shipped programs are made as a user's are, for each compiler wrapper that works here. Their
# names sort the system's default first.
set(wrappers mpi:mpicc mpi:mpicc.openmpi mpi:mpicc.mpich openshmem:oshcc)
if(NOT DETCHECK_MPI)
  set(wrappers)
endif()
file(GLOB sources pe/*)
set(number 0)
foreach(pair ${wrappers})
  string(REGEX MATCH "(.*):(.*)" pair ${pair})
  set(interface ${CMAKE_MATCH_1})
  set(wrapper ${CMAKE_MATCH_2})
  unset(compiler)
  find_program(compiler ${wrapper} NO_CACHE)
  if(NOT compiler)
    continue()
  endif()
  file(REAL_PATH ${compiler} real)
  execute_process(COMMAND ${compiler} -E -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/verifier/include
                          ${CMAKE_CURRENT_SOURCE_DIR}/pe/${interface}.c
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed OR "${interface}:${real}" IN_LIST seen)
    continue()
  endif()
  list(APPEND seen "${interface}:${real}")
  math(EXPR number "${number} + 1")
  set(program ${PROJECT_BINARY_DIR}/lib/detcheck/jobs/${number}-${interface}.pe)
  add_custom_command(OUTPUT ${program} DEPENDS detcheck keeper ${sources} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/lib/detcheck/jobs
                     COMMAND detcheck build ${interface} --cc "'${compiler}'" --out ${program}
                     COMMENT "Building the program for ${wrapper}")
  list(APPEND programs ${program})
endforeach()
if(programs)
  add_custom_target(pe_programs ALL DEPENDS ${programs})
  install(PROGRAMS ${programs} DESTINATION ${DETCHECK_HOME}/jobs)
else()
  message(STATUS "Building without MPI and OpenSHMEM programs; `detcheck build` can add them")
endif()
