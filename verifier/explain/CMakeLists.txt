target_sources(verifier PRIVATE
  circumstances.c conclude.c digits.c explain.c grids.c lab.c matrices.c numbers.c onset.c places.c
  precision.c specimens.c terms.c variation.c)
