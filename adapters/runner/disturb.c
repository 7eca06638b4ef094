/* An idle GPU runs a kernel in nearly the same order every time, which hides what a busy one shows.
 * So three repetitions in four share it with blocks that only pass time, and start late. */
#include "adapters/runner/cuda.h"

#include <detcheck/base/random.h>

enum { NON_BLOCKING = 1, SM_COUNT = 16, LONGEST_NANOSECONDS = 200000 };

/* Each block stays for a share of `longest` that its number and `salt` decide. The driver compiles
 * this, so detcheck needs no nvcc for it. */
static const char busy[] = ".version 6.3\n"
                           ".target sm_75\n"
                           ".address_size 64\n"
                           ".visible .entry busy(.param .u32 longest, .param .u32 salt) {\n"
                           "  .reg .u32 share, length;\n"
                           "  .reg .u64 now, end;\n"
                           "  .reg .pred early;\n"
                           "  mov.u32 share, %ctaid.x;\n"
                           "  ld.param.u32 length, [salt];\n"
                           "  mad.lo.u32 share, share, 2654435761, length;\n"
                           "  ld.param.u32 length, [longest];\n"
                           "  mul.hi.u32 length, share, length;\n"
                           "  mov.u64 now, %globaltimer;\n"
                           "  mad.wide.u32 end, length, 1, now;\n"
                           "again:\n"
                           "  mov.u64 now, %globaltimer;\n"
                           "  setp.lt.u64 early, now, end;\n"
                           "  @early bra again;\n"
                           "  ret;\n"
                           "}\n";

int dc_cuda_prepare_rival(dc_cuda *cuda) {
    const dc_cuda_calls *calls = &cuda->calls;
    void *library;
    int failure = calls->LibraryLoadData(&library, busy, NULL, NULL, 0, NULL, NULL, 0);
    if (!failure)
        failure = calls->LibraryGetKernel(&cuda->busy_kernel, library, "busy");
    if (!failure)
        failure = calls->DeviceGetAttribute(&cuda->sms, SM_COUNT, 0);
    return failure ? failure : calls->StreamCreateWithFlags(&cuda->rival_stream, NON_BLOCKING);
}

static int keep_busy(const dc_cuda *cuda, void *stream, int64_t blocks, unsigned threads,
                     uint32_t longest, uint32_t salt) {
    return cuda->calls.LaunchKernel(cuda->busy_kernel, (dc_dim3){(unsigned)blocks, 1, 1},
                                    (dc_dim3){threads, 1, 1}, (void *[]){&longest, &salt}, 0,
                                    stream);
}

int dc_cuda_disturb(const dc_cuda *cuda, uint64_t seed) {
    dc_draw draw = dc_random(seed, 0, 0);
    if (draw.word[0] % 4 == 0)
        return 0;
    /* Up to more than fill the device, so that the kernel's blocks get their places one by one. */
    int failure = keep_busy(cuda, cuda->rival_stream, 1 + dc_below(draw.word[1], 3LL * cuda->sms),
                            1024, LONGEST_NANOSECONDS, (uint32_t)draw.word[2]);
    return failure ? failure
                   : keep_busy(cuda, cuda->stream, 1, 32, LONGEST_NANOSECONDS / 4,
                               (uint32_t)draw.word[3]);
}
