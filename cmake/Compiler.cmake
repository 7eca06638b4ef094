# How all of detcheck's C is compiled.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(STRIP "${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${build_type}} -ffp-contract=off" DETCHECK_FLAGS)
if(DETCHECK_FLAGS MATCHES "-Ofast|-ffast-math|-funsafe-math|-ffinite-math|-fassociative-math")
  message(FATAL_ERROR "detcheck cannot be exact with fast-math; remove it from: ${DETCHECK_FLAGS}")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/verifier/include)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wwrite-strings -Wno-missing-field-initializers)
if(DETCHECK_WERROR)
  add_compile_options(-Werror)
endif()

if(DETCHECK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()
