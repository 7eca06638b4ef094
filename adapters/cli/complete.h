/* `detcheck --complete WORD...`, which the scripts in shells/ call. The last word is the one being
 * typed.
 *
 * The first line of the answer says what the shell itself should offer: `words` for nothing,
 * `files`, `folders` or `programs`. Each further line is a whole word, a tab, and its meaning. */
#ifndef DC_ADAPTERS_CLI_COMPLETE_H
#define DC_ADAPTERS_CLI_COMPLETE_H

void print_completions(int count, char *const *words);

#endif
