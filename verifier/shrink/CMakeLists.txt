target_sources(verifier PRIVATE
  confirm.c cuts.c extents.c extras.c propose.c sample.c search.c start.c trial.c values.c workers.c)
