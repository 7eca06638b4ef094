# Run by CPack on the staged files of a .deb: works out its dependencies, and follows Debian's layout.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})
set(scratch ${CPACK_TOPLEVEL_DIRECTORY}/scratch)

# packages_for(VARIABLE FILE...): the packages that hold the libraries which these need.
function(packages_for variable)
  file(WRITE ${scratch}/debian/control "")
  # This marks the package's root, so that its own library is found and is no dependency.
  file(MAKE_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
  execute_process(COMMAND dpkg-shlibdeps -O --ignore-missing-info ${ARGN}
                  WORKING_DIRECTORY ${scratch} RESULT_VARIABLE failed
                  OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_VARIABLE complaint)
  file(REMOVE_RECURSE ${CPACK_TEMPORARY_DIRECTORY}/DEBIAN)
  if(failed)
    message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed: ${failed}\n${complaint}")
  endif()
  string(REPLACE "shlibs:Depends=" "" found "${found}")
  string(REPLACE ", " ";" found "${found}")
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files ${prefix}/*)
foreach(file IN LISTS files)
  file(READ ${file} magic LIMIT 4 HEX)
  if(file MATCHES "\\.pe$")
    list(APPEND jobs ${file})
  elseif(magic STREQUAL 7f454c46 AND NOT IS_SYMLINK ${file})
    list(APPEND programs ${file})
  endif()
endforeach()

# The simulator stands in for the CUDA runtime, and a job without its MPI library is skipped.
packages_for(needed ${programs})
list(FILTER needed EXCLUDE REGEX "cudart")
# STRICT tables came with no new symbol.
list(TRANSFORM needed REPLACE "^libsqlite3-0.*" "libsqlite3-0 (>= 3.37)")
if(jobs)
  packages_for(optional ${jobs})
  list(TRANSFORM optional REPLACE " .*" "")
  list(FILTER optional INCLUDE REGEX "mpi")
  # These have the launchers, and depend on the libraries.
  list(TRANSFORM optional REPLACE "^libopenmpi.*" openmpi-bin)
  list(TRANSFORM optional REPLACE "^libmpich.*" mpich)
endif()
list(JOIN needed ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
list(APPEND optional "gcc | c-compiler" git)
list(JOIN optional ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

file(WRITE ${scratch}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scratch}/triggers)

file(COPY_FILE ${prefix}/share/doc/detcheck/LICENSE ${prefix}/share/doc/detcheck/copyright)
file(RENAME ${prefix}/share/zsh/site-functions ${prefix}/share/zsh/vendor-completions)
file(GLOB pages ${prefix}/share/man/man1/*.1)
if(pages)
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()
