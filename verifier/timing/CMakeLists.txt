target_sources(verifier PRIVATE
  cliffs.c findings.c gates.c machine.c measure.c points.c statistics.c terms.c)
