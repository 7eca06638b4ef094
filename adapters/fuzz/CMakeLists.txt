# Two programs: libFuzzer drives them in the build of scripts/fuzz, and replay.c in the tests' one.

# The fuzzers compile only the files that they need. The tests take the objects that are there.
function(borrow target owner pattern)
  if(DETCHECK_FUZZ)
    get_target_property(folder ${owner} SOURCE_DIR)
    get_target_property(sources ${owner} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/ REGEX "^[^/]")
    list(FILTER sources INCLUDE REGEX "/(${pattern})[^/]*$")
  else()
    set(sources "$<FILTER:$<TARGET_OBJECTS:${owner}>,INCLUDE,/(${pattern})[^/]*$>")
  endif()
  target_sources(${target} PRIVATE ${sources})
endfunction()

function(fuzzer program)
  add_executable(${program} ${ARGN} entry.c)
  if(DETCHECK_FUZZ)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${program} PRIVATE replay.c)
    add_test(NAME ${program} COMMAND ${program} ${CMAKE_CURRENT_SOURCE_DIR}/seeds)
  endif()
endfunction()

fuzzer(fuzz_files files.c scratch.c suite.c)
borrow(fuzz_files libdetcheck "files/|history/baseline_(read|file)|kit/(kit|manifest_read)")
borrow(fuzz_files libdetcheck "api/command|programs/(expression|placeholders)")
borrow(fuzz_files libdetcheck "exec/(extent|piece|unpack)")
target_link_libraries(fuzz_files PRIVATE corpus verifier PkgConfig::JANSSON PkgConfig::ZIP)

if(DETCHECK_HAS_CUDA)
  fuzzer(fuzz_sim sim.c stand_ins.c)
  borrow(fuzz_sim sim "stop|alu/|machine/|ptx/|tracer/")
  target_link_libraries(fuzz_sim PRIVATE sim_quick_plain sim_models schedule PkgConfig::ZSTD
                        PkgConfig::LZ4 ${CMAKE_DL_LIBS} m)
  foreach(name calloc realloc free sim_allocate_variable sim_allocation_at sim_new_rows
               sim_shared_declare sim_shared_variable)
    target_link_options(fuzz_sim PRIVATE LINKER:--wrap=${name})
  endforeach()
endif()
