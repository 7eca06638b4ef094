/* What the corpus offers the library. Its kernels are plugins, and its suites are files. */
#ifndef DC_CORPUS_CORPUS_H
#define DC_CORPUS_CORPUS_H

#include <detcheck/base/generator.h>

extern const dc_generator dc_inputs;

#endif
