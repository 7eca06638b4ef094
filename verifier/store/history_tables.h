/* Part of the first schema: what a baseline showed. */
#ifndef DC_VERIFIER_STORE_HISTORY_TABLES_H
#define DC_VERIFIER_STORE_HISTORY_TABLES_H

#define DC_HISTORY_TABLES ""

#endif
