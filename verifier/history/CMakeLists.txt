target_sources(verifier PRIVATE
  baseline_store.c changes.c circumstances.c fingerprint.c likeness.c outline.c pairing.c
  prune.c runs.c stored.c timings.c)
