target_sources(verifier PRIVATE
  arithmetic.c confirm.c contrast.c fold.c glimpse.c irregular.c lanes.c order.c probe.c recover.c
  tree.c views.c words.c)
