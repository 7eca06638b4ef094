# detcheck_add_test(NAME name
#                   [PLUGIN target-or-file...] [SUITE file-or-shipped-name]
#                   [COMMAND target-or-program argument...]
#                   [OPTIONS word...] [DB file] [WORKING_DIRECTORY folder] [SKIP_IF_UNABLE])
#
# Adds a CTest test that calls `detcheck run`. docs/ci.md describes the arguments.

# Appends a quoted argument to `code`, so that empty words and semicolons reach the test.
function(_detcheck_add_word word)
  string(REGEX REPLACE "([\\\"$])" "\\\\\\1" word "${word}")
  set(code "${code} \"${word}\"" PARENT_SCOPE)
endfunction()

# A generator expression has no value yet, so it stays as it is.
function(_detcheck_locate variable base)
  if(NOT "${${variable}}" MATCHES "^\\$<")
    cmake_path(ABSOLUTE_PATH ${variable} BASE_DIRECTORY "${base}")
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endif()
endfunction()

function(_detcheck_locate_plugin variable)
  set(plugin "${${variable}}")
  if(TARGET "${plugin}")
    get_target_property(type "${plugin}" TYPE)
    if(NOT type MATCHES "^(MODULE|SHARED|UNKNOWN)_LIBRARY$")
      message(FATAL_ERROR "detcheck_add_test: the plugin ${plugin} must be a MODULE or SHARED "
                          "library, but its type is ${type}")
    endif()
    set(plugin "$<TARGET_FILE:${plugin}>")
  elseif(NOT plugin MATCHES "[./]|^\\$<")
    message(FATAL_ERROR "detcheck_add_test: there is no target ${plugin} yet. Add it first, or "
                        "name a file as ./${plugin}")
  endif()
  _detcheck_locate(plugin "${CMAKE_CURRENT_SOURCE_DIR}")
  set(${variable} "${plugin}" PARENT_SCOPE)
endfunction()

function(detcheck_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "SKIP_IF_UNABLE" "NAME;SUITE;DB;WORKING_DIRECTORY"
                        "PLUGIN;COMMAND;OPTIONS")
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES OPTIONS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "detcheck_add_test: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "detcheck_add_test: ${arg_KEYWORDS_MISSING_VALUES} needs a value")
  elseif("${arg_NAME}" STREQUAL "")
    message(FATAL_ERROR "detcheck_add_test: the test needs a NAME")
  elseif("${arg_PLUGIN}${arg_SUITE}${arg_COMMAND}" STREQUAL "")
    # `detcheck run` would fall back on its own kernels, and pass.
    message(FATAL_ERROR "detcheck_add_test: say what to check with PLUGIN, SUITE or COMMAND")
  endif()

  set(code "")
  if(DEFINED arg_SUITE)
    if(arg_SUITE MATCHES "[./]")
      _detcheck_locate(arg_SUITE "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    _detcheck_add_word("${arg_SUITE}")
  endif()
  foreach(plugin IN LISTS arg_PLUGIN)
    _detcheck_locate_plugin(plugin)
    _detcheck_add_word("--plugin=${plugin}")
  endforeach()

  # Tests that run side by side can share a store: each waits for the others' short transactions.
  if(NOT DEFINED arg_DB)
    set(arg_DB "${CMAKE_BINARY_DIR}/detcheck.db")
  endif()
  _detcheck_locate(arg_DB "${CMAKE_CURRENT_BINARY_DIR}")
  _detcheck_add_word("--db=${arg_DB}")
  foreach(word IN LISTS arg_OPTIONS)
    _detcheck_add_word("${word}")
  endforeach()

  set(first TRUE)
  foreach(word IN LISTS arg_COMMAND)
    if(first)
      _detcheck_add_word("--")
      if(TARGET "${word}")
        set(word "$<TARGET_FILE:${word}>")
      endif()
      set(first FALSE)
    endif()
    _detcheck_add_word("${word}")
  endforeach()

  if(NOT DEFINED arg_WORKING_DIRECTORY)
    set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()
  _detcheck_locate(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  cmake_language(EVAL CODE "
    add_test(NAME \"\${arg_NAME}\" WORKING_DIRECTORY \"\${arg_WORKING_DIRECTORY}\"
             COMMAND $<TARGET_FILE:detcheck::command> run ${code})")
  set_tests_properties("${arg_NAME}" PROPERTIES LABELS detcheck)
  # CTest counts a skip as a success, so a run that checked nothing fails unless this is asked for.
  if(arg_SKIP_IF_UNABLE)
    set_tests_properties("${arg_NAME}" PROPERTIES SKIP_RETURN_CODE 3)
  endif()
endfunction()
