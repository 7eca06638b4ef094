#include "corpus/kernels/cpu/kernels.h"

DC_PLUGIN(&reduce_atomic, &reduce_arrival, &reduce_tree, &reduce_exact, &segmented_atomic,
          &segmented_tree, &segmented_exact, &by_key_atomic, &by_key_ordered, &by_key_exact,
          &scan_lookback, &scan_ordered, &scan_exact, &scatter_atomic, &scatter_cas,
          &scatter_sorted, &scatter_exact, &csr_serial, &csr_openmp)
