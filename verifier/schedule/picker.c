#include "verifier/schedule/picker.h"

static uint64_t next_word(dc_picker *picker) {
    if (picker->drawn % 4 == 0)
        picker->block = dc_random(picker->seed, 0, picker->drawn / 4);
    return picker->block.word[picker->drawn++ % 4];
}

void dc_picker_start(dc_picker *picker, uint64_t seed) {
    static const uint64_t longest_turns[] = {1, 1, 2, 4, 8, 32, 128, 1024};
    *picker = (dc_picker){.seed = seed, .turn_left = 1};
    picker->longest_turn = longest_turns[next_word(picker) % 8];
    picker->bias = (int)(next_word(picker) % 4);
}

int dc_picker_choose(dc_picker *picker, int count) {
    uint64_t word = next_word(picker);
    int first = (int)((word & 0xffffff) * (uint64_t)count >> 24);
    int second = (int)((word >> 24 & 0xffffff) * (uint64_t)count >> 24);
    picker->turn_left = 1 + (word >> 48 & (picker->longest_turn - 1));
    if (picker->bias == 0)
        return first < second ? first : second;
    if (picker->bias == 1)
        return first > second ? first : second;
    return first;
}
