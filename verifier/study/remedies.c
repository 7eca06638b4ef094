#include "verifier/study/remedies.h"

#include <detcheck/base/error.h>

#include <string.h>

static const struct {
    const char *fix, *planted;
} by_cause[] = {
    [DC_CAUSE_REORDERING] =
        {"combine partial results in an order that the input alone decides, or add exactly",
         "faulty/scatter/reordering"},
    [DC_CAUSE_WORKER_COUNT] =
        {"split the work into tiles of a fixed size, and not into one share for each worker",
         "faulty/reduce/worker-count"},
    [DC_CAUSE_POSITION] =
        {"count lanes and tiles from the start of each group, and not of the array",
         "faulty/segmented_reduce/position"},
    [DC_CAUSE_ALIGNMENT] =
        {"use unaligned loads in place of peeling, so that a term's index picks its lane",
         "faulty/reduce/alignment"},
    [DC_CAUSE_PROCESS] =
        {"fix what each process chooses for itself, such as a tuned tile size or a hash's seed",
         "faulty/reduce/process"},
    [DC_CAUSE_BATCH_SIZE] =
        {"choose how to split a row by its own length, and not by the size of the batch",
         "faulty/segmented_reduce/batch-size"},
    [DC_CAUSE_PE_DISAGREEMENT] =
        {"give the operands the same order on every PE, or let one PE reduce and the others copy",
         "faulty/allreduce/operand-order"},
    [DC_CAUSE_FMA_CONTRACTION] =
        {"build with -ffp-contract=off or --fmad=false, and write fma where it is meant",
         "faulty/stencil/contraction"},
    [DC_CAUSE_NAN_POLICY] =
        {"test both operands for NaN, since a comparison with one is always false",
         "faulty/reduce/nan-policy"},
    [DC_CAUSE_SIGNED_ZERO] =
        {"compare zeros by their sign bits, and start a sum from its first term or from -0",
         "faulty/reduce/signed-zero"},
    [DC_CAUSE_LOST_UPDATE] = {"make each shared update atomic, and check that the loops reach the "
                              "end of every tile and share",
                              "faulty/scatter/race"},
    [DC_CAUSE_DOUBLE_COUNT] =
        {"end each tile where the next begins, and give padding lanes the identity",
         "faulty/reduce/padding-lanes"},
    [DC_CAUSE_WRONG_IDENTITY] =
        {"start each group, lane and padding from the reduction's identity, such as -inf for max",
         "faulty/scatter/zero-start"},
    [DC_CAUSE_EMPTY_SEGMENT] =
        {"write one result for each segment at its own index, and the identity for an empty one",
         "faulty/segmented_reduce/skipped-segments"},
    [DC_CAUSE_UNWRITTEN_OUTPUT] =
        {"write every element of the output before it is read, even those that no term reaches",
         "faulty/scatter/untouched-targets"},
    [DC_CAUSE_UNWRITTEN_WORKSPACE] =
        {"clear the workspace in each call, and wait for its writers before reading it",
         "faulty/reduce/dirty-workspace"},
    [DC_CAUSE_NEVER_WRITTEN] =
        {"write shared or device memory, and pass a barrier, before any thread reads it",
         "faulty/cuda/missing-barrier"},
    [DC_CAUSE_OUT_OF_BOUNDS] =
        {"mask the loads and stores of the last tile or vector by the length that is left",
         "faulty/scan/write-past-end"},
    [DC_CAUSE_INPUT_MODIFIED] =
        {"keep partial results in the workspace, or declare the input as in place",
         "faulty/reduce/in-place-tree"},
    [DC_CAUSE_NARROW_ACCUMULATOR] =
        {"keep every partial result in the wider type, and round once at the end",
         "faulty/scatter/f16-accumulator"},
    [DC_CAUSE_SUBNORMAL_FLUSH] =
        {"build and link without -ffast-math or -ftz=true, and restore the floating-point mode",
         "faulty/reduce/flush-to-zero"},
    [DC_CAUSE_ROUNDING] =
        {"round to nearest, and for a smaller error add pairwise, in a wider type or exactly"},
    [DC_CAUSE_SIGNEDNESS] = {"compare the terms in their own type, signed or unsigned"},
    [DC_CAUSE_STRUCTURE] = {"check which group each term, key and position goes to, above all at "
                            "the edges of tiles and teams",
                            "faulty/reduce_by_key/split-runs"},
    [DC_CAUSE_HALO] =
        {"before each step, exchange halos as deep as the stencil's radius, and wait for them",
         "faulty/stencil/stale-halo"},
    [DC_CAUSE_BOUNDARY] = {"check the loops' limits, and the boundary's rule on every face",
                           "faulty/stencil/boundary-row"},
    [DC_CAUSE_IN_PLACE] = {"read one field and write another, and swap them after the step",
                           "faulty/stencil/in-place"},
    [DC_CAUSE_WRONG_WEIGHT] =
        {"take the weights from the input at their full precision, centred and not flipped",
         "faulty/stencil/wrong-weight"},
    [DC_CAUSE_CRASH] =
        {"check the indices and pointers of empty and last groups, as under a sanitizer",
         "faulty/segmented_reduce/crash"},
    [DC_CAUSE_HANG] = {"let every worker reach every barrier, even one that has no work",
                       "faulty/reduce/deadlock"},
    [DC_CAUSE_UNKNOWN] = {"`detcheck shrink` finds a smaller input, on which to compare the kernel "
                          "with the reference"},
};

/* Each keeps to a fixed order, and passes every check. */
static const struct {
    const char *op, *on_cpu, *on_gpu;
} by_operation[] = {
    {"reduce", "cpu/reduce/tree", "cuda/reduce/tree"},
    {"segmented_reduce", "cpu/segmented_reduce/tree", "cuda/segmented_reduce/balanced"},
    {"reduce_by_key", "cpu/reduce_by_key/ordered", "cuda/reduce_by_key/ordered"},
    {"scan", "cpu/scan/ordered", "cuda/scan/ordered"},
    {"scatter", "cpu/scatter/sorted", "cuda/scatter/sorted"},
    {"allreduce", "shmem/allreduce/tree", "shmem/allreduce/tree"},
    {"stencil", "cpu/stencil/plain", "cuda/stencil/plain"},
    {"wave", "cpu/wave/plain", "cuda/wave/plain"},
    {"csr_build", "cpu/csr_build/openmp", "cpu/csr_build/openmp"},
};

/* A sparse matrix has no groups or sums, of which the usual advice speaks. */
static const struct {
    const char *fix, *planted;
} of_matrices[DC_COUNT(by_cause)] = {
    [DC_CAUSE_STRUCTURE] = {"drop only NaN and `missing`, write an offset for every row, and start "
                            "each worker after the entries of all before it",
                            "faulty/csr_build/seam"},
    [DC_CAUSE_SIGNED_ZERO] = {"copy each value, and do no arithmetic on it",
                              "faulty/csr_build/positive-zero"},
    [DC_CAUSE_ROUNDING] = {"keep the values in the type of the input"},
    [DC_CAUSE_UNWRITTEN_OUTPUT] = {"write all of indptr, from its first 0, and lower the count of "
                                   "indices and data to the number of entries"},
};

dc_remedy dc_remedy_for(dc_cause cause, const char *op, bool on_gpu) {
    int row = DC_COUNT(by_operation) - 1;
    while (row > 0 && strcmp(by_operation[row].op, op) != 0)
        row--;
    /* The GPU's ordered scans are repeatable, but follow the size of a block. */
    bool of_invariance = cause == DC_CAUSE_WORKER_COUNT || cause == DC_CAUSE_POSITION ||
                         cause == DC_CAUSE_BATCH_SIZE;
    dc_remedy remedy = {by_cause[cause].fix,
                        on_gpu && !(of_invariance && strstr(by_operation[row].on_gpu, "ordered"))
                            ? by_operation[row].on_gpu
                            : by_operation[row].on_cpu,
                        by_cause[cause].planted};
    if (strcmp(op, "csr_build") == 0 && of_matrices[cause].fix)
        remedy = (dc_remedy){of_matrices[cause].fix, remedy.reference, of_matrices[cause].planted};
    if (cause == DC_CAUSE_HALO && !on_gpu)
        remedy.reference = strcmp(op, "wave") == 0 ? "shmem/wave/slabs" : "shmem/stencil/slabs";
    return cause ? remedy : (dc_remedy){0};
}
