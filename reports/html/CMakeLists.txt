find_package(ZLIB REQUIRED)

# Each list is joined in this order, and becomes one string of assets.h.
set(style page.css explorer.css case.css timing.css)
set(script dom.js words.js data.js axes.js census.js errors.js fields.js pes.js history.js order.js
    explanation.js case.js matrix.js overview.js curves.js costs.js timing.js main.js)

add_library(page_assets OBJECT)
foreach(asset style script)
  list(TRANSFORM ${asset} PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
  add_custom_command(OUTPUT ${asset}.c
                     COMMAND ${CMAKE_COMMAND} -DNAME=dc_page_${asset} "-DFILES=${${asset}}"
                             -DOUTPUT=${asset}.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
                     DEPENDS ${${asset}} embed.cmake VERBATIM)
  target_sources(page_assets PRIVATE ${asset}.c)
endforeach()

target_sources(reports PRIVATE block.c changes.c data.c failures.c heading.c html.c markup.c sweep.c
               timing.c $<TARGET_OBJECTS:page_assets>)
target_link_libraries(reports PRIVATE ZLIB::ZLIB)
