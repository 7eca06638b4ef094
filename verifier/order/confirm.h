/* Finding the arithmetic with which a tree gives the kernel's bits, and testing both on inputs
 * that played no part in finding either. */
#ifndef DC_VERIFIER_ORDER_CONFIRM_H
#define DC_VERIFIER_ORDER_CONFIRM_H

#include "verifier/order/order.h"
#include "verifier/order/probe.h"

/* The large terms of inputs that test rounding lie in this binade, which every type has. */
enum { DC_LARGE_EXPONENT = 14 };

/* Whether `trials` fresh inputs in a row were predicted. Fills in the arithmetic and the counts. */
bool dc_confirm(dc_probe *probe, const dc_tree *tree, int trials, dc_shown_tree *shown);

/* Whether the data type has values that are a sixteenth of the accumulator's last place there. */
bool dc_can_test(dc_dtype dtype, int accumulator);

#endif
