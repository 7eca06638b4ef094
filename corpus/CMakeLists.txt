add_library(corpus STATIC
  generators/collectives.c generators/design.c generators/generate.c generators/grid_design.c
  generators/grid_fields.c generators/grid_sets.c generators/group_sets.c generators/inputs.c
  generators/layouts.c generators/matrix.c generators/matrix_sets.c generators/values.c)
target_link_libraries(corpus PUBLIC verifier)

add_library(cpu_arithmetic STATIC
  kernels/cpu/exact_sum.c kernels/cpu/formats.c kernels/cpu/reducer.c)
target_link_libraries(cpu_arithmetic PUBLIC m)

detcheck_plugin(cpu
  kernels/cpu/csr.c kernels/cpu/plugin.c kernels/cpu/reduce.c kernels/cpu/scan.c
  kernels/cpu/scatter.c kernels/cpu/segments.c)
target_link_libraries(plugin_cpu PRIVATE cpu_arithmetic)

detcheck_plugin(shmem
  kernels/shmem/arrival.c kernels/shmem/butterfly.c kernels/shmem/member.c kernels/shmem/rooted.c)
target_link_libraries(plugin_shmem PRIVATE cpu_arithmetic)

detcheck_plugin(faulty
  kernels/faulty/collectives.c kernels/faulty/memory.c kernels/faulty/order.c
  kernels/faulty/plugin.c kernels/faulty/sparse.c kernels/faulty/structure.c
  kernels/faulty/updates.c kernels/faulty/values.c)
target_link_libraries(plugin_faulty PRIVATE cpu_arithmetic)
# Its bugs are for detcheck to find, not for a sanitizer.
target_compile_options(plugin_faulty PRIVATE -fno-sanitize=all)

add_library(grid_arithmetic STATIC kernels/grid/grid.c kernels/grid/partition.c kernels/grid/update.c)
target_compile_options(grid_arithmetic PRIVATE -fopenmp-simd)
target_link_libraries(grid_arithmetic PUBLIC m)
detcheck_plugin(grid kernels/grid/plugin.c)
detcheck_plugin(faulty-grid kernels/faulty/grids.c)
set_source_files_properties(kernels/cuda/grid.cu PROPERTIES COMPILE_OPTIONS -fmad=false)
detcheck_cuda_plugin(cuda-grid 75 kernels/cuda/grid_plugin.c kernels/cuda/grid.cu)
foreach(plugin grid faulty-grid cuda-grid)
  target_link_libraries(plugin_${plugin} PRIVATE grid_arithmetic)
endforeach()

detcheck_cuda_plugin(cuda 75 kernels/cuda/plugin.c
  kernels/cuda/exact.cu kernels/cuda/reduce.cu kernels/cuda/scan.cu kernels/cuda/scatter_atomic.cu
  kernels/cuda/scatter_sorted.cu kernels/cuda/trees.cu)
detcheck_cuda_plugin(faulty-cuda 75 kernels/faulty/cuda_plugin.c kernels/faulty/cuda.cu)

# CUB tunes itself to the architecture, so an H100 gets its own code.
set(cub kernels/cub/plugin.c kernels/cub/reduce.cu kernels/cub/reduce_by_key.cu kernels/cub/scan.cu)
detcheck_cuda_plugin(cub "75;90" ${cub})

# For `detcheck build cub`.
foreach(source ${cub} kernels/cub/functor.cuh kernels/cuda/entries.h kernels/cuda/reducer.cuh)
  detcheck_ship(${source} sources/corpus/${source})
endforeach()
foreach(header plugin.h types.h)
  detcheck_ship(../verifier/include/detcheck/${header} sources/detcheck/${header})
endforeach()

foreach(suite csr-scaling cub-reduce-by-key determinism-cost nightly quick scatter-contention
              selftest stencil-scaling stencil-study)
  detcheck_ship(suites/${suite}.yaml suites/${suite}.yaml)
endforeach()

detcheck_test(tests/test_arithmetic.c cpu_arithmetic verifier)
