target_sources(libdetcheck PRIVATE
  bisect.c bits.c checkout.c git.c history.c times.c trees.c words.c)
