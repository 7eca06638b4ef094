target_sources(verifier PRIVATE explanation.c remedies.c replay.c study.c)
