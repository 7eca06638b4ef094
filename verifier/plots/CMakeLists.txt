target_sources(verifier PRIVATE curves.c drift.c map.c page.c save.c)
