target_sources(libdetcheck PRIVATE
  cells.c control.c goals.c history.c race.c search.c sites.c trace.c updates.c values.c wording.c)
