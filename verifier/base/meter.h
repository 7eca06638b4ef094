/* Progress within one long case. Effort is counted in steps of its grid, by what each part costs
 * beside a step of the oracle. */
#ifndef DC_VERIFIER_BASE_METER_H
#define DC_VERIFIER_BASE_METER_H

#define DC_EFFORT_OF_ORACLE 1.0
#define DC_EFFORT_OF_CALL 0.2
#define DC_EFFORT_OF_WALK 1.5

/* A zeroed one tells nobody. */
typedef struct dc_meter {
    void (*tick)(void *user, double effort);
    void *user;
} dc_meter;

static inline void dc_meter_tick(const dc_meter *meter, double effort) {
    if (meter->tick)
        meter->tick(meter->user, effort);
}

#endif
