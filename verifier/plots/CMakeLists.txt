target_sources(verifier PRIVATE curves.c drift.c gates.c map.c page.c save.c)
