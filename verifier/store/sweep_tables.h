/* Part of the first schema: sweeps and their shards. */
#ifndef DC_VERIFIER_STORE_SWEEP_TABLES_H
#define DC_VERIFIER_STORE_SWEEP_TABLES_H

#define DC_SWEEP_TABLES ""

#endif
