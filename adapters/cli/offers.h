/* The words that an option's value, or an operand, may be. */
#ifndef DC_ADAPTERS_CLI_OFFERS_H
#define DC_ADAPTERS_CLI_OFFERS_H

#include "adapters/cli/commands.h"

typedef struct offers {
    const char *word;  /* as typed so far */
    const char *tail;  /* the part of it that is being completed */
    const char *op;    /* the operation that the line names, or NULL */
    const char *paths; /* the first line of the answer; see complete.h */
    dc_text lines;
} offers;

/* Adds the word that ends in `ending`, if that continues the tail. */
void offer(offers *o, const char *ending, const char *meaning);

void offer_value(offers *o, command_id id, const flag *f);
void offer_operand(offers *o, command_id id, int operands_before);

#endif
