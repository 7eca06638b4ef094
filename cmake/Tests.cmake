# detcheck_test(SOURCE LIBRARY...): a cmocka program, which CTest runs.

if(DETCHECK_TESTS)
  enable_testing()
  pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
endif()

function(detcheck_test source)
  if(DETCHECK_TESTS)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${ARGN} PkgConfig::CMOCKA m)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endfunction()
