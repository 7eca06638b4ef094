# Under pip, the whole installation goes into the Python package, as detcheck/_prefix.

if(SKBUILD)
  # A wheel cannot hold links, and would have a copy of the library for each of its names.
  set_property(TARGET libdetcheck PROPERTY VERSION)
  set_property(TARGET libdetcheck PROPERTY SOVERSION)
endif()
