target_sources(verifier PRIVATE curves.c drift.c map.c save.c)
