# Run by CPack: fills the source archive with the files that git tracks, as they are in the checkout.

if(CPACK_INSTALL_CMAKE_PROJECTS)
  return() # This is a binary package.
endif()

get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
execute_process(COMMAND git -c core.quotePath=false ls-files WORKING_DIRECTORY ${root}
                OUTPUT_VARIABLE files ERROR_VARIABLE complaint)
string(REGEX MATCHALL "[^\n]+" files "${files}")
if(NOT files)
  message(FATAL_ERROR "A source archive is made with git, from a checkout. ${complaint}")
endif()
foreach(file IN LISTS files)
  get_filename_component(folder ${file} DIRECTORY)
  file(COPY ${root}/${file} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/${folder})
endforeach()
