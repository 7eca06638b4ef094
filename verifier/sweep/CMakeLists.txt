target_sources(verifier PRIVATE copy.c ledger.c merge.c pieces.c rounds.c shard.c)
