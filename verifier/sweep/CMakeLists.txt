target_sources(verifier PRIVATE ../suite/agenda.c ../suite/attempt.c ../suite/engines.c
               ../suite/verdict.c)
