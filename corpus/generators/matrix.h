/* The inputs of `csr_build`: dense matrices, with some of their cells missing. */
#ifndef DC_CORPUS_GENERATORS_MATRIX_H
#define DC_CORPUS_GENERATORS_MATRIX_H

#include <detcheck/base/generator.h>

/* As dc_generator's functions of these names. */
dc_status dc_matrix_each_name(dc_visit visit, void *user, dc_error *error);
dc_status dc_matrix_each_setting(dc_visit visit, void *user, dc_error *error);
dc_status dc_matrix_resolve(dc_recipe *recipe, bool *applies, dc_error *error);
dc_status dc_matrix_generate(const dc_recipe *recipe, dc_generated *generated, dc_error *error);

#endif
