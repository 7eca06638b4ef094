target_sources(oracles PRIVATE accumulator.c fast.c product.c scatter.c sum.c totals.c words.c)

# lanes(NAME FLAG...): the vector code for one set of instructions. fast.c picks one at run time.
function(lanes name)
  add_library(lanes_${name} OBJECT lanes.c ../grid_fast.c)
  target_compile_options(lanes_${name} PRIVATE ${ARGN}
                         # It would keep all of a chunk's totals, to OR them at its end.
                         $<$<C_COMPILER_ID:GNU>:-fno-tree-reassoc>)
  target_compile_definitions(lanes_${name} PRIVATE DC_LANES=dc_${name}_lanes DC_LANES_NAME="${name}"
                             DC_GRID_ESTIMATE=dc_${name}_estimate)
  target_sources(oracles PRIVATE $<TARGET_OBJECTS:lanes_${name}>)
endfunction()

# Scheduling before registers are allotted gains 5% on short sums.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(lanes.c PROPERTIES COMPILE_OPTIONS "-fschedule-insns;-fsched-pressure")
endif()

lanes(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  lanes(avx2 -mavx2 -mfma)
  lanes(avx512 -mavx512f -mfma)
endif()
