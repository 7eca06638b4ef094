/* The files that the user has put into a kit: CALL[.REP|.stepN][.MEMBER].EXTENSION. */
#ifndef DC_ADAPTERS_KIT_OUTPUTS_H
#define DC_ADAPTERS_KIT_OUTPUTS_H

#include "adapters/kit/kit.h"

/* Gives each call its outputs. A file that belongs to none is bad input. */
dc_status dc_kit_find_outputs(dc_kit *kit, dc_error *error);

/* As dc_recorded_read, but text with too few digits is bad input. The selection lays out raw and
 * text files. */
dc_status dc_kit_read_output(const dc_problem *problem, const dc_kit_output *output,
                             const dc_selection *selection, dc_arrays *arrays, dc_error *error);

#endif
