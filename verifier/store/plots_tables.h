/* Part of the first schema: what only the plots need. */
#ifndef DC_VERIFIER_STORE_PLOTS_TABLES_H
#define DC_VERIFIER_STORE_PLOTS_TABLES_H

#define DC_PLOTS_TABLES ""

#endif
