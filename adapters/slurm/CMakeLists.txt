target_sources(libdetcheck PRIVATE
  collect.c describe.c options.c queue.c submission.c submit.c summary.c)
