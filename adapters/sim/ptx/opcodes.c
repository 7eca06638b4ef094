/* The one table of instructions, and the reading of a spelling against it. */
#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/steps.h"
#include "adapters/sim/ptx/decoder.h"

#define COMPUTE(inputs, scalar, operation)                                                         \
    sim_form_compute, inputs, sim_step_compute, scalar, operation
#define ROUNDING "rn,rz,rm,rp,ftz"
#define EXTREME "ftz,NaN,xorsign,abs"
#define COMPARISONS "eq,ne,lt,le,gt,ge,lo,ls,hi,hs,equ,neu,ltu,leu,gtu,geu,num,nan"
#define SPACES                                                                                     \
    "global,const,local,param,param::entry,param::func,shared,shared::cta,shared::cluster"
#define ORDERING "weak,volatile,relaxed,acquire,release,acq_rel,mmio,cta,cluster,gpu,sys"
#define HINTS                                                                                      \
    "nc,ca,cg,cs,lu,cv,wb,wt,L1::evict_normal,L1::evict_unchanged,L1::evict_first,L1::evict_last," \
    "L1::no_allocate,L2::evict_normal,L2::evict_first,L2::evict_last,L2::64B,L2::128B,L2::256B,"   \
    "L2::cache_hint"
#define ACCESS SPACES "," ORDERING "," HINTS ",v2,v4,v8,noftz"
#define ATOMICS "add,min,max,inc,dec,and,or,xor,exch,cas"
#define MBARRIER(form, inputs, operation)                                                          \
    form, inputs, sim_step_mbarrier, NULL, operation, NULL, NULL,                                  \
        ACCESS ",noComplete,expect_tx,parity,noinc"
#define VIDEO(operation) COMPUTE(3, sim_video, operation), "us"

/* The first row whose name, type and modifiers all fit is taken. */
static const sim_opcode opcodes[] = {
    {"mov", sim_form_move, 1, sim_step_compute, sim_bitwise, SIM_MOV, "pbusf", NULL, "v2,v4"},
    {"ld", sim_form_load, 0, sim_step_load, .kinds = "busf", .modifiers = ACCESS},
    {"ldu", sim_form_load, 0, sim_step_load, .kinds = "busf", .modifiers = ACCESS},
    {"st", sim_form_store, 1, sim_step_store, .kinds = "busf", .modifiers = ACCESS},
    {"atom", sim_form_load, 1, sim_step_atomic, .kinds = "busf", ATOMICS, ACCESS},
    {"red", sim_form_store, 1, sim_step_atomic, .kinds = "busf", ATOMICS, ACCESS},
    {"cvta", COMPUTE(1, sim_spaces, SIM_CVTA), "u", NULL, "to," SPACES},
    {"isspacep", COMPUTE(1, sim_spaces, SIM_ISSPACEP), NULL, NULL, SPACES},

    {"add", COMPUTE(2, sim_integer, SIM_PLUS), "us", NULL, "sat,cc"},
    {"sub", COMPUTE(2, sim_integer, SIM_SUB), "us", NULL, "sat,cc"},
    {"mul", COMPUTE(2, sim_integer, SIM_MUL), "us", "lo,hi,wide"},
    {"mad", COMPUTE(3, sim_integer, SIM_MAD), "us", "lo,hi,wide", "sat,cc"},
    {"mul24", COMPUTE(2, sim_integer, SIM_MAD24), "us", "lo,hi"},
    {"mad24", COMPUTE(3, sim_integer, SIM_MAD24), "us", "lo,hi", "sat"},
    {"addc", COMPUTE(2, sim_integer, SIM_ADDC), "us", NULL, "cc"},
    {"subc", COMPUTE(2, sim_integer, SIM_SUBC), "us", NULL, "cc"},
    {"madc", COMPUTE(3, sim_integer, SIM_MADC), "us", "lo,hi", "cc"},
    {"div", COMPUTE(2, sim_integer, SIM_DIV), "us"},
    {"rem", COMPUTE(2, sim_integer, SIM_REM), "us"},
    {"abs", COMPUTE(1, sim_integer, SIM_ABS), "s"},
    {"neg", COMPUTE(1, sim_integer, SIM_NEG), "s"},
    {"min", COMPUTE(2, sim_integer, SIM_MIN), "us", NULL, "relu"},
    {"max", COMPUTE(2, sim_integer, SIM_MAX), "us", NULL, "relu"},
    {"sad", COMPUTE(3, sim_integer, SIM_SAD), "us"},
    {"dp4a", VIDEO(SIM_DP4A)},
    {"dp2a", VIDEO(SIM_DP2A), "lo,hi"},
    {"vabsdiff2", VIDEO(SIM_VABSDIFF2), "add"},
    {"vabsdiff4", VIDEO(SIM_VABSDIFF4), "add"},

    {"and", COMPUTE(2, sim_bitwise, SIM_AND), "pb"},
    {"or", COMPUTE(2, sim_bitwise, SIM_OR), "pb"},
    {"xor", COMPUTE(2, sim_bitwise, SIM_XOR), "pb"},
    {"not", COMPUTE(1, sim_bitwise, SIM_NOT), "pb"},
    {"cnot", COMPUTE(1, sim_bitwise, SIM_CNOT), "b"},
    {"lop3", COMPUTE(4, sim_bitwise, SIM_LOP3), "b"},
    {"shl", COMPUTE(2, sim_bitwise, SIM_SHL), "b"},
    {"shr", COMPUTE(2, sim_bitwise, SIM_SHR), "bus"},
    {"shf", COMPUTE(3, sim_bitwise, SIM_SHF), "b", "l,r", "clamp,wrap"},
    {"popc", COMPUTE(1, sim_bitwise, SIM_POPC), "b"},
    {"clz", COMPUTE(1, sim_bitwise, SIM_CLZ), "b"},
    {"brev", COMPUTE(1, sim_bitwise, SIM_BREV), "b"},
    {"bfind", COMPUTE(1, sim_bitwise, SIM_BFIND), "us", NULL, "shiftamt"},
    {"fns", COMPUTE(3, sim_bitwise, SIM_FNS), "b"},
    {"bfe", COMPUTE(3, sim_bitwise, SIM_BFE), "us"},
    {"bfi", COMPUTE(4, sim_bitwise, SIM_BFI), "b"},
    {"bmsk", COMPUTE(2, sim_bitwise, SIM_BMSK), "b", NULL, "clamp,wrap"},
    {"szext", COMPUTE(2, sim_bitwise, SIM_SZEXT), "us", NULL, "clamp,wrap"},
    {"prmt", COMPUTE(3, sim_bitwise, SIM_PRMT), "b", "f4e,b4e,rc8,ecl,ecr,rc16"},
    {"selp", COMPUTE(3, sim_bitwise, SIM_SELP), "busf"},

    {"add", COMPUTE(2, sim_float, SIM_PLUS), "f", NULL, ROUNDING ",sat"},
    {"sub", COMPUTE(2, sim_float, SIM_SUB), "f", NULL, ROUNDING ",sat"},
    {"mul", COMPUTE(2, sim_float, SIM_MUL), "f", NULL, ROUNDING ",sat"},
    {"fma", COMPUTE(3, sim_float, SIM_MAD), "f", NULL, ROUNDING ",sat,relu"},
    {"mad", COMPUTE(3, sim_float, SIM_MAD), "f", NULL, ROUNDING ",sat"},
    {"div", COMPUTE(2, sim_float, SIM_DIV), "f", "approx,full", ROUNDING},
    {"rcp", COMPUTE(1, sim_float, SIM_RCP), "f", NULL, ROUNDING ",approx"},
    {"sqrt", COMPUTE(1, sim_float, SIM_SQRT), "f", NULL, ROUNDING ",approx"},
    {"rsqrt", COMPUTE(1, sim_float, SIM_RSQRT), "f", NULL, "ftz,approx"},
    {"sin", COMPUTE(1, sim_float, SIM_SIN), "f", NULL, "ftz,approx"},
    {"cos", COMPUTE(1, sim_float, SIM_COS), "f", NULL, "ftz,approx"},
    {"lg2", COMPUTE(1, sim_float, SIM_LG2), "f", NULL, "ftz,approx"},
    {"ex2", COMPUTE(1, sim_float, SIM_EX2), "f", NULL, "ftz,approx"},
    {"tanh", COMPUTE(1, sim_float, SIM_TANH), "f", NULL, "approx"},
    {"abs", COMPUTE(1, sim_float, SIM_ABS), "f", NULL, "ftz"},
    {"neg", COMPUTE(1, sim_float, SIM_NEG), "f", NULL, "ftz"},
    {"min", COMPUTE(2, sim_float, SIM_MIN), "f", NULL, EXTREME},
    {"max", COMPUTE(2, sim_float, SIM_MAX), "f", NULL, EXTREME},
    {"copysign", COMPUTE(2, sim_float, SIM_COPYSIGN), "f"},

    {"cvt.pack", COMPUTE(3, sim_convert, SIM_PACK), "us", NULL, "sat"},
    {"cvt", COMPUTE(2, sim_convert, SIM_MOV), "usf", NULL,
     ROUNDING ",rna,rni,rzi,rmi,rpi,sat,satfinite,relu"},
    {"setp", sim_form_compare, 2, sim_step_compute, sim_compare, SIM_SETP, "busf", COMPARISONS,
     "and,or,xor,ftz"},
    {"set", sim_form_compare, 2, sim_step_compute, sim_compare, SIM_SET, "usf", COMPARISONS,
     "and,or,xor,ftz"},
    {"slct", COMPUTE(3, sim_compare, SIM_SLCT), "busf", NULL, "ftz"},
    {"testp", COMPUTE(1, sim_compare, SIM_TESTP), "f",
     "finite,infinite,number,notanumber,normal,subnormal"},

    {"bra", sim_form_branch, 0, sim_step_branch, .modifiers = "uni"},
    {"brx.idx", sim_form_branch, 1, sim_step_switch, .modifiers = "uni"},
    {"call", sim_form_call, 0, sim_step_call, .modifiers = "uni"},
    {"ret", sim_form_leave, 0, sim_step_return, .modifiers = "uni"},
    {"exit", sim_form_leave, 0, sim_step_exit},
    {"trap", sim_form_leave, 0, sim_step_trap},
    {"brkpt", sim_form_leave, 0, sim_step_trap},
    {"nanosleep", sim_form_inputs, 1, sim_step_sleep},
    {"alloca", sim_form_results, 2, sim_step_stack, .operation = SIM_ALLOCA, "u"},
    {"stacksave", sim_form_results, 0, sim_step_stack, .operation = SIM_STACKSAVE, "u"},
    {"stackrestore", sim_form_inputs, 1, sim_step_stack, .operation = SIM_STACKRESTORE, "u"},

    {"bar.warp.sync", sim_form_inputs, 1, sim_step_collective, .operation = SIM_SYNCWARP},
    {"bar", sim_form_barrier, 0, sim_step_barrier, .variants = "sync,arrive,red",
     "cta,popc,and,or"},
    {"barrier", sim_form_barrier, 0, sim_step_barrier, .variants = "sync,arrive,red",
     "cta,aligned,popc,and,or"},
    {"shfl", sim_form_results, 4, sim_step_collective, .operation = SIM_SHFL, "b",
     "up,down,bfly,idx", "sync"},
    {"vote", sim_form_results, 2, sim_step_collective, .operation = SIM_VOTE, "pb",
     "all,any,uni,ballot", "sync"},
    {"match", sim_form_results, 2, sim_step_collective, .operation = SIM_MATCH, "b", "all,any",
     "sync"},
    {"redux", sim_form_results, 2, sim_step_collective, .operation = SIM_REDUX, "bus", ATOMICS,
     "sync"},
    {"elect.sync", sim_form_results, 1, sim_step_collective, .operation = SIM_ELECT},
    {"activemask", sim_form_results, 0, sim_step_activemask},

    {"cp.async.commit_group", sim_form_inputs, 0, sim_step_copy_group, .operation = SIM_COMMIT},
    {"cp.async.wait_group", sim_form_inputs, 1, sim_step_copy_group, .operation = SIM_WAIT_GROUP},
    {"cp.async.wait_all", sim_form_inputs, 0, sim_step_copy_group, .operation = SIM_WAIT_ALL},
    {"cp.async.bulk.commit_group", sim_form_inputs, 0, sim_step_copy_group,
     .operation = SIM_BULK_COMMIT},
    {"cp.async.bulk.wait_group", sim_form_inputs, 1, sim_step_copy_group,
     .operation = SIM_BULK_WAIT, .modifiers = "read"},
    {"cp.async.bulk.prefetch.L2", sim_form_ignore, .modifiers = ACCESS},
    {"cp.async.bulk", sim_form_copy, 0, sim_step_bulk_copy,
     .modifiers = ACCESS ",bulk_group,mbarrier::complete_tx::bytes"},
    {"cp.reduce.async.bulk", sim_form_copy, 0, sim_step_bulk_copy, .kinds = "busf", ATOMICS,
     ACCESS ",bulk_group"},
    {"cp.async.mbarrier.arrive", MBARRIER(sim_form_store, 0, SIM_COPIES_ARRIVE)},
    {"cp.async", sim_form_copy, 0, sim_step_copy, .modifiers = ACCESS},
    {"mbarrier.init", MBARRIER(sim_form_store, 1, SIM_INIT)},
    {"mbarrier.inval", MBARRIER(sim_form_store, 0, SIM_INVAL)},
    {"mbarrier.expect_tx", MBARRIER(sim_form_store, 1, SIM_EXPECT)},
    {"mbarrier.complete_tx", MBARRIER(sim_form_store, 1, SIM_COMPLETE)},
    {"mbarrier.arrive", MBARRIER(sim_form_load, 1, SIM_ARRIVE)},
    {"mbarrier.arrive_drop", MBARRIER(sim_form_load, 1, SIM_ARRIVE_DROP)},
    {"mbarrier.test_wait", MBARRIER(sim_form_load, 1, SIM_TEST)},
    {"mbarrier.try_wait", MBARRIER(sim_form_load, 1, SIM_TEST)},
    {"mbarrier.pending_count", COMPUTE(1, sim_pending_count, 0), "b"},

    /* Kernels in a stream never overlap here, so a dependent launch has nothing to wait for. */
    {"griddepcontrol", sim_form_ignore, .modifiers = "launch_dependents,wait"},
    {"membar", sim_form_ignore, .modifiers = "cta,gl,sys,proxy,alias"},
    {"fence", sim_form_ignore,
     .modifiers = ACCESS ",sc,proxy,alias,async,async::generic,mbarrier_init"},
    {"prefetch", sim_form_ignore, .modifiers = ACCESS ",L1,L2"},
    {"discard", sim_form_ignore, .modifiers = "global,L2"},
    {"prefetchu", sim_form_ignore, .modifiers = "L1"},
    {"applypriority", sim_form_ignore, .modifiers = ACCESS},
    {"createpolicy", sim_form_ignore,
     .modifiers = ACCESS ",fractional,range,cvt,L2,L2::evict_unchanged"},
    {"pmevent", sim_form_ignore, .modifiers = "mask"},
};

/* From 1, or 0 if it is not in the list. */
static int place_in(const char *list, const char *word, size_t length) {
    for (int place = 1; list && *list; place++) {
        size_t item = strcspn(list, ",");
        if (item == length && memcmp(list, word, length) == 0)
            return place;
        list += item + (list[item] == ',');
    }
    return 0;
}

static void apply_modifier(sim_insn *insn, const char *word, size_t length) {
    /* In the order of their bits. */
    static const char flags[] =
        "ftz,sat,satfinite,relu,NaN,xorsign,approx,cc,clamp,shiftamt,to,volatile,"
        "aligned,parity,expect_tx,noinc,,mbarrier::complete_tx::bytes";
    int place;
    if ((place = place_in(flags, word, length)))
        insn->flags |= 1U << (place - 1);
    else if (place_in("relaxed,acquire,cv", word, length))
        insn->flags |= SIM_POLLS;
    else if (place_in("full", word, length))
        insn->flags |= SIM_APPROX;
    else if ((place = place_in("rn,rz,rm,rp,rna,rni,rzi,rmi,rpi", word, length))) {
        insn->rounding = (sim_rounding)(place > SIM_RNA ? place - SIM_RNA : place);
        insn->flags |= place > SIM_RNA ? SIM_INTEGRAL : 0U;
    } else if ((place = place_in("and,or,xor", word, length)))
        insn->logic = place;
    else if ((place = place_in("v2,v4,v8", word, length)))
        insn->elements = 1 << place;
    else if (!insn->address.space)
        insn->address.space = sim_space_named(word, length);
}

static bool fits(const sim_opcode *opcode, const char *at, const char *end, sim_insn *insn) {
    for (size_t length; at < end; at += length) {
        at += strspn(at, ". \t");
        for (length = 0; at + length < end && !strchr(". \t", at[length]);)
            length++;
        const sim_type *type = sim_type_named(at, length);
        int variant = place_in(opcode->variants, at, length);
        if (type) {
            *(!insn->type ? &insn->type : !insn->from ? &insn->from : &insn->third) = type;
            continue;
        }
        if (!variant && !place_in(opcode->modifiers, at, length))
            return false;
        insn->variant = variant ? variant : insn->variant;
        apply_modifier(insn, at, length);
    }
    insn->from = insn->from ? insn->from : insn->type;
    insn->step = opcode->step;
    insn->scalar = opcode->scalar;
    insn->operation = opcode->operation;
    if (insn->scalar == sim_spaces && !insn->type)
        insn->type = insn->from = sim_type_named("u64", 3);
    return !opcode->kinds || (insn->type && strchr(opcode->kinds, insn->type->kind));
}

const sim_opcode *sim_read_spelling(sim_token spelling, sim_insn *insn) {
    for (const sim_opcode *opcode = opcodes; opcode < opcodes + DC_COUNT(opcodes); opcode++) {
        if (*opcode->name != *spelling.text)
            continue;
        int length = (int)strlen(opcode->name);
        if (length > spelling.length || memcmp(opcode->name, spelling.text, (size_t)length) != 0 ||
            (length < spelling.length && !strchr(". \t", spelling.text[length])))
            continue;
        sim_insn read = *insn;
        if (fits(opcode, spelling.text + length, spelling.text + spelling.length, &read)) {
            *insn = read;
            return opcode;
        }
    }
    return NULL;
}
