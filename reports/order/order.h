/* An order of summation, for the terminal and as JSON. */
#ifndef DC_REPORTS_ORDER_ORDER_H
#define DC_REPORTS_ORDER_ORDER_H

#include "reports/json_text.h"
#include "verifier/order/order.h"

/* For NULL, these add nothing and give null. */
void dc_add_ordering(const dc_ordering *ordering, dc_text *text);
json_t *dc_ordering_json(const dc_ordering *ordering);

/* Draws a tree, in a bounded number of lines. `names` has a zeroed element for each shape. A shape
 * that occurs again, also in a later tree, is drawn only once, and then named. */
void dc_draw_tree(const dc_ordering *ordering, int64_t root, int *names, dc_text *text);

/* Sentences that both forms have. */
typedef struct dc_order_words {
    char text[400];
} dc_order_words;

dc_order_words dc_describe_scope(const dc_ordering *ordering);
dc_order_words dc_describe_evidence(const dc_ordering *ordering, const dc_shown_tree *tree);

#endif
