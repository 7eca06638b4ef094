#include <detcheck/base/random.h>

#include <Random123/philox.h>

dc_draw dc_random(uint64_t seed, uint64_t stream, uint64_t index) {
    philox4x64_ctr_t counter = {{index, 0, 0, 0}};
    philox4x64_key_t key = {{seed, stream}};
    philox4x64_ctr_t block = philox4x64(counter, key);
    return (dc_draw){{block.v[0], block.v[1], block.v[2], block.v[3]}};
}
