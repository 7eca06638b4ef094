/* The named sets of inputs. Each family of operations has its own members for each set, and
 * `resolve` leaves out those that do not apply to a case. */
#ifndef DC_CORPUS_GENERATORS_SETS_H
#define DC_CORPUS_GENERATORS_SETS_H

#include <detcheck/base/generator.h>

typedef enum dc_set { DC_SET_STANDARD, DC_SET_BRIEF, DC_SET_LENGTHS, DC_SET_BIG } dc_set;

typedef dc_status dc_members(dc_set set, const char *op, dc_visit visit, void *user,
                             dc_error *error);

dc_members dc_group_members, dc_collective_members, dc_grid_members, dc_matrix_members;

/* The list ends in NULL. */
static inline dc_status dc_visit_all(const char *const *inputs, dc_visit visit, void *user,
                                     dc_error *error) {
    for (; *inputs; inputs++)
        DC_TRY(visit(user, *inputs, NULL, error));
    return DC_OK;
}

#endif
