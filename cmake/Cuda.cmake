# The shipped CUDA plugins. They hold PTX alone, which both the simulator and any driver take.

if(DETCHECK_HAS_CUDA AND DETCHECK_CUDA_KERNELS AND CUDAToolkit_NVCC_EXECUTABLE)
  set(DETCHECK_HAS_NVCC ON)
endif()

# nvcc is called directly: it has its own host compiler, and none of the C flags apply to it.
set(nvcc_flags -std=c++17 -O2 -lineinfo -Xcompiler=-fPIC,-fvisibility=hidden,-Wall
               -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/verifier/include)
if(DETCHECK_WERROR)
  list(APPEND nvcc_flags --Werror=all-warnings)
endif()

# detcheck_cuda_plugin(NAME ARCHITECTURES DESCRIPTORS SOURCE...). Without nvcc, the descriptors
# alone make a plugin whose cases are skipped.
function(detcheck_cuda_plugin name architectures descriptors)
  detcheck_plugin(${name} ${descriptors})
  if(NOT DETCHECK_HAS_NVCC)
    target_compile_definitions(plugin_${name} PRIVATE WITHOUT_CUDA)
    return()
  endif()
  list(TRANSFORM architectures REPLACE ".+" "-gencode=arch=compute_\\0,code=compute_\\0")
  foreach(source ${ARGN})
    string(MAKE_C_IDENTIFIER ${source} object)
    if(DETCHECK_CUDA_OBJECTS)
      file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_BINARY_DIR})
      target_sources(plugin_${name} PRIVATE ${DETCHECK_CUDA_OBJECTS}/${folder}/${object}.o)
      continue()
    endif()
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${object}.o)
    get_property(options SOURCE ${source} PROPERTY COMPILE_OPTIONS)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM
                       COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} ${nvcc_flags} ${options} ${architectures}
                               -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
                       COMMENT "Building CUDA object ${source}")
    target_sources(plugin_${name} PRIVATE ${object})
  endforeach()
  target_link_libraries(plugin_${name} PRIVATE CUDA::cudart -l:libstdc++.so.6)
endfunction()
