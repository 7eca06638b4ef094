# The simulated GPU: lib/detcheck/sim/, which `detcheck sim` puts before a program's own libraries.

set(runtime libcudart.so.${CUDAToolkit_VERSION_MAJOR})

# The names of the toolkit's functions and errors.
execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${CUDA_cudart_LIBRARY}
                OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "_*cuda[A-Z][A-Za-z0-9_]*" symbols "${symbols}")
set(functions "")
set(aliases "")
foreach(name IN LISTS symbols)
  if(name MATCHES "(.*)_pt(sz|ds)$")
    string(APPEND aliases "SIM_PER_THREAD(${name}, ${CMAKE_MATCH_1})\n")
  else()
    string(APPEND functions "SIM_FUNCTION(${name})\n")
  endif()
endforeach()
find_file(CUDA_DRIVER_TYPES driver_types.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
file(READ ${CUDA_DRIVER_TYPES} header)
string(REGEX MATCHALL "\n +cuda(Success|Error[A-Za-z0-9]+) *= *[0-9]" errors "${header}")
list(TRANSFORM errors REPLACE "\n +([A-Za-z0-9]+).*" "SIM_ERROR(\\1)\n")
string(CONCAT errors ${errors})
file(CONFIGURE OUTPUT functions.inc CONTENT "${functions}${aliases}")
file(CONFIGURE OUTPUT error_names.inc CONTENT "${errors}")
file(CONFIGURE OUTPUT versions.map CONTENT "${runtime} { global: cuda*; __cuda*; detcheck_*; local: *; };\n")

set(fast -fopenmp-simd -fno-trapping-math $<$<NOT:$<CONFIG:Debug>>:-O3>)

# The quick ways, once for each instruction set.
set(sets plain)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  list(APPEND sets avx2)
endif()
set(avx2_options -mavx2 -mfma -mbmi -mbmi2)
set(loops "")
foreach(name IN LISTS sets)
  add_library(sim_quick_${name} OBJECT
    quick/arithmetic.c quick/collective.c quick/loops.c quick/ops.c quick/scattered.c
    quick/transfer.c)
  target_compile_definitions(sim_quick_${name} PRIVATE SIM_SET=${name})
  target_compile_options(sim_quick_${name} PRIVATE ${fast} ${${name}_options})
  list(APPEND loops sim_quick_${name})
endforeach()

add_library(sim SHARED
  stop.c
  alu/alu.c alu/bitwise.c alu/compare.c alu/convert.c alu/float.c alu/formats.c alu/integer.c
  machine/access.c machine/async.c machine/atomic.c machine/barrier.c machine/blocks.c
  machine/builtins.c machine/calls.c machine/collective.c machine/compute.c machine/counts.c machine/deeds.c
  machine/describe.c machine/findings.c machine/footprint.c machine/mbarrier.c machine/memory.c
  machine/paths.c machine/progress.c machine/rows.c machine/scheduler.c machine/special.c
  machine/taint.c machine/transfer.c machine/written.c
  ptx/body.c ptx/fatbin.c ptx/flow.c ptx/forms.c ptx/joins.c ptx/lexer.c ptx/module.c
  ptx/opcodes.c ptx/operands.c ptx/strings.c ptx/types.c
  quick/choice.c
  runtime/allocation.c runtime/copies.c runtime/device.c runtime/embedding.c runtime/graphs.c
  runtime/hostcalls.c runtime/kernels.c runtime/outputs.c runtime/per_thread.c
  runtime/lacking.c runtime/launch.c runtime/queue.c runtime/registry.c runtime/session.c
  runtime/streams.c runtime/watchdog.c
  tracer/events.c tracer/sites.c tracer/tape.c)
target_compile_options(sim PRIVATE ${fast})
target_include_directories(sim SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(sim PRIVATE ${loops} sim_models schedule PkgConfig::ZSTD PkgConfig::LZ4
                      ${CMAKE_DL_LIBS} m)
target_link_options(sim PRIVATE LINKER:--as-needed,-Bsymbolic,-soname,${runtime}
                    LINKER:--version-script,${CMAKE_CURRENT_BINARY_DIR}/versions.map)
set_target_properties(sim PROPERTIES OUTPUT_NAME detcheck_sim NO_SONAME ON)

add_library(sim_driver MODULE driver.c stop.c)
target_compile_definitions(sim_driver PRIVATE SIM_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
target_link_options(sim_driver PRIVATE LINKER:-soname,libcuda.so.1)
set_target_properties(sim_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

set_target_properties(sim sim_driver PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/detcheck/sim)
install(TARGETS sim sim_driver DESTINATION ${DETCHECK_HOME}/sim)
