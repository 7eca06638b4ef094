#include "adapters/cli/commands.h"

#include <string.h>

const command commands[COMMANDS] = {
    [RUN] = {"run", "[SUITE] [OPTION...] [-- COMMAND...]",
             "run kernels many times, and judge them against MPFR",
             "SUITE is a YAML file or a shipped name. With a suite, --kernel, --op, --dtype and "
             "--reduce\n"
             "narrow it down, and other options replace what it says. With nothing selected, the "
             "suite is\n"
             "./detcheck.yaml if that exists, and otherwise `quick`.\n\n"
             "A COMMAND is the kernel of --op. An array's name in braces becomes the path of an "
             ".npy file,\n"
             "and a parameter's name, {workers}, {seed}, {dtype} and {reduce} become values. It "
             "writes {out}.",
             "  detcheck run --plugin ./my_kernel.so\n"
             "  detcheck run --op scatter --dtype f32 --reduce max -- ./prog {values} {index} "
             "{size} {out}\n"
             "  detcheck run --op custom --array x=x.npy --batch x:0 -- python3 norm.py {x} {out}\n"
             "  detcheck run --kernel 'cpu/scatter/*' --array values=v.npy --array index=i.npy \\\n"
             "      --param size=2708 --require repeatable\n"},
    [EXEC] = {"exec", "[OPTION...] -- PROGRAM [ARGUMENT...]",
              "repeat a whole program, and compare what it gives",
              "It compares standard output and the watched files. With --device sim, each "
              "repetition has its own\n"
              "schedule, and the results of each launch are compared too. Accuracy is not checked.",
              "  detcheck exec --watch result.npy --ignore '^elapsed' --workers 1,4 -- ./solver "
              "input.cfg\n"
              "  detcheck exec --device sim -- ./sum\n"},
    [GENERATE] =
        {"generate", "OP --out DIR [OPTION...]",
         "write inputs for hardware that detcheck cannot run on",
         "DIR gets inputs, controls and a list of the calls to make. Put the outputs beside them, "
         "and judge\n"
         "them with `detcheck verify DIR`.",
         "  detcheck generate scatter --dtype f32 --reduce sum --out kit\n  detcheck verify kit\n"},
    [INIT] = {"init", "[OPTION...]", "write a starter suite, plugin and CI job",
              "It overwrites no file.", "  detcheck init\n"},
    [VERIFY] =
        {"verify",
         "OP --array NAME=FILE... --output FILE... [OPTION...]\n"
         "       detcheck verify DIR [OPTION...]",
         "judge outputs that were recorded elsewhere",
         "Each output is one repetition on the same input. An .npy stands for `out`; an .npz may "
         "also\n"
         "hold `arg`, `unique_keys` or `out_prev`. DIR is a folder from `detcheck generate`.",
         "  detcheck verify scatter --array values=v.npy --array index=i.npy --param size=16 \\\n"
         "      --output run-*.npy\n"
         "  detcheck verify stencil --array u=u0.npy --array weights=w.npy --param steps=2 \\\n"
         "      --snapshot 1=u1.npy --output u2.npy --partition 4\n"},
    [EXACT] =
        {"exact", "OP --array NAME=FILE... --out FILE [OPTION...]",
         "write the correctly rounded result",
         "An .npz gets all of the operation's outputs, and any other file `out` alone, as .npy.",
         "  detcheck exact segmented_reduce --array values=v.npy --array offsets=o.npy --out "
         "sums.npy\n"},
    [COMPARE] =
        {"compare", "A B [OPTION...]", "show how two arrays differ, without an oracle",
         "The status is 0 if their bits are the same, or within --max-ulp, and otherwise 1.",
         "  detcheck compare gpu.npy ipu.npz:u --partition 2x2\n"},
    [SWEEP] = {"sweep", "SUITE [OPTION...]",
               "run a large suite side by side, in shards or for a set time",
               "It takes the options of `run`, and gives the same verdicts.",
               "  detcheck sweep nightly --jobs 8 --budget 8h\n"
               "  detcheck sweep nightly --shard 0/4 --db shard-0.db --resume\n"
               "  detcheck sweep nightly --slurm --shards 16 --sbatch '--partition=gpu "
               "--time=8:00:00'\n"},
    [MERGE] = {"merge", "OUT IN... [OPTION...]", "join stores, and the shards of a sweep",
               "The runs of each IN are added to OUT. The order does not matter, nor does merging "
               "twice.\nIt reports the gravest of the runs that they end with, and exits with its "
               "status.",
               "  detcheck merge nightly.db shard-*.db\n"},
    [DIFF] = {"diff", "[A] [B] [OPTION...]", "show what changed between two runs",
              "A and B are each a store, STORE:RUN, or the number of a run in --db. The status is "
              "1 on a change.\nOne run alone, or with none the last, is compared with the earlier "
              "run of the same cases.",
              "  detcheck diff monday.db tuesday.db\n  detcheck diff 3 4\n"},
    [REPORT] =
        {"report", "[RUN] [OPTION...]", "write a stored run as HTML, Markdown, CSV or JUnit",
         "RUN is a store, STORE:RUN, or the number of a run in --db. It defaults to the last.",
         "  detcheck report --html report.html --markdown comment.md\n"},
    [PRUNE] = {"prune", "[OPTION...]", "remove old runs from a store",
               "The file shrinks with them.", "  detcheck prune --keep 30\n"},
    [SIM] = {"sim", "[OPTION...] -- PROGRAM [ARGUMENT...]",
             "run a CUDA program on the simulated GPU",
             "Build the program with `nvcc -cudart shared`, and with -lineinfo for source lines. "
             "Its output\n"
             "and exit status pass through, but a finding gives 1, and what the simulator lacks "
             "gives 3.",
             "  nvcc -O2 -arch=sm_90 -cudart shared -lineinfo sum.cu -o sum\n"
             "  detcheck sim --seed 7 -- ./sum\n"},
    [BUILD] = {"build", "cub|mpi|openshmem --out FILE [OPTION...]",
               "compile a shipped wrapper against your own library",
               "For cub it runs nvcc, or $CUDACXX, and for the others the library's compiler "
               "wrapper. Given to\n"
               "--plugin, the result takes the place of the shipped cub/*, mpi/* or openshmem/*.",
               "  detcheck build cub --include ~/cccl --dtype f64 --out my-cub.so\n"
               "  detcheck build mpi --cc /opt/mpich/bin/mpicc --out my-mpi\n"
               "  detcheck run --plugin ./my-mpi --reduce max\n"},
    [LIST] = {"list", "kernels|ops|inputs|suites|runs [OPTION...]", "show what exists",
              "--kernel, --op and --plugin apply to kernels, and --db to runs.",
              "  detcheck list kernels --op scatter\n"},
    [DOCTOR] = {"doctor", "[OPTION...]", "try out this installation, and say what it can check",
                "It runs a few small cases, and stores nothing. MPI and OpenSHMEM get a launch of "
                "two PEs.",
                "  detcheck doctor\n  detcheck doctor --launcher 'srun -N 2 -n {workers}' "
                "--scratch ~/scratch\n"},
};

enum {
    R = DC_BIT(RUN) | DC_BIT(SWEEP),
    W = DC_BIT(SWEEP),
    M = DC_BIT(MERGE),
    F = DC_BIT(DIFF),
    T = DC_BIT(REPORT),
    P = DC_BIT(PRUNE),
    V = DC_BIT(VERIFY),
    E = DC_BIT(EXACT),
    C = DC_BIT(COMPARE),
    S = DC_BIT(SIM),
    B = DC_BIT(BUILD),
    L = DC_BIT(LIST),
    D = DC_BIT(DOCTOR),
    X = DC_BIT(EXEC),
    G = DC_BIT(GENERATE),
    I = DC_BIT(INIT)
};

const flag flags[] = {
    {"kernel", "GLOB", R | L, "select kernels; * also matches /; repeatable"},
    {"op", "OP", R | V | E | L | G, "the operation; repeatable where it selects kernels"},
    {"plugin", "FILE", R | L | D, "a shared library of kernels, or what `build` made; repeatable"},
    {"dtype", "T[,...]", R | V | E | C | B | G,
     "f16 bf16 f32 f64 i32 i64 u32 u64; files carry their own, but for bf16"},
    {"reduce", "R[,...]", R | V | E | G,
     "sum (the default with --array or a command) prod min max mean and or xor"},
    {"input", "NAME[:k=v,...]", R, "a generator, or a set of them (standard); repeatable"},
    {"input", "NAME[:k=v,...]", G, "a generator, or a set (brief, and a few more); repeatable"},
    {"array", "NAME=FILE", R | V | E | G,
     "an input array; FILE:member picks from an archive or a table"},
    {"shape", "[NAME=]4x8", R | V | E | C | G, "the shape of a raw or text file's array"},
    {"order", "[NAME=]C|F", R | V | E | C | G, "its order: C, or F for the first axis fastest (C)"},
    {"crop", "[NAME=]N", R | V | E | C | G, "leave out a halo of N cells on each side"},
    {"param", "k=v", R | V | E | G, "a parameter of the operation, such as size=2708"},
    {"option", "k=v", R, "a setting of the kernel's own"},
    {"batch", "ARRAY:AXIS", R,
     "require the same bits for its rows alone, in other batch sizes and\npermuted; repeat it for "
     "each array that has the rows"},
    {"watch", "FILE", X, "also compare this file, which the program writes; repeatable"},
    {"ignore", "REGEX", X, "leave out the lines that match, such as times; repeatable"},
    {"stdin", "FILE", X, "the standard input of each repetition; - for detcheck's own (none)"},
    {"output", "FILE", V, "a recorded output; more may follow it"},
    {"snapshot", "STEP=FILE", V, "for stencil and wave: the first output's field after that step"},
    {"partition", "PARTS", V | C,
     "how the grid was split: parts or sizes on each axis, as in 2x100+125"},
    {"out", "FILE", E | B, "the file to write"},
    {"out", "DIR", G, "the folder to fill"},
    {"out", "DIR", I, "the folder to write into (the current one)"},
    {"include", "DIR", B, "a checkout of CCCL, or a folder of headers; repeatable (the toolkit's)"},
    {"arch", "N", B, "the architecture of the PTX (90)"},
    {"cc", "COMMAND", B, "the compiler wrapper, with any options or sources (mpicc, oshcc)"},
    {"name", "NAME", V, "what to call the kernel (recorded)"},
    {"name", "NAME", R | X, "what to call the command (its words)"},
    {"reps", "N", G, "repetitions of each input, and of its controls together (10)"},
    {"workers", "N[,...]", G, "for allreduce, the numbers of PEs"},
    {"ignore-kernel", "GLOB", X,
     "with --device sim: leave out what these kernels write; repeatable"},
    {"reps", "N", X, "repetitions for each worker count (20)"},
    {"workers", "N[,...]", X,
     "thread counts, set as OMP_NUM_THREADS and its kin (left as they are)"},
    {"timeout", "T", X, "the limit for one repetition (1h)"},
    {"device", "KIND", X, "for a CUDA program: sim, gpu, or auto for a real GPU if there is one"},
    {"gpu", "MODEL[,...]", X, "the models to simulate: h100 a100 t4 (h100)"},
    {"reps", "N", R,
     "repetitions for each worker count (200 on arrays, otherwise 20;\nfewer on a large grid; for "
     "a command 20, or 3 on a set of inputs)"},
    {"seed", "S", R | V | S | G | X, "the master seed, decimal or hex (0x2a)"},
    {"workers", "N[,...]", R,
     "thread counts, or on a GPU the warps in a block (1,3,8, but a command\nwithout {workers} "
     "chooses its own); for allreduce, PEs (those of the "
     "input)"},
    {"schedule", "KIND", R, "seeded, free or both (both)"},
    {"timeout", "T", R | D, "the limit for one repetition (30s), and above 60s for a launch too"},
    {"device", "KIND", R,
     "for CUDA kernels: gpu, sim, or auto for a real GPU if there is one (auto)"},
    {"gpu", "MODEL[,...]", R, "the models to simulate: h100 a100 t4 (all that can run the plugin)"},
    {"library", "NAME", R | D, "openmpi or mpich (that of the launcher, or else of mpicc)"},
    {"launcher", "COMMAND", R | D,
     "how MPI and OpenSHMEM jobs start, such as 'srun -n {workers}';\n{default} stands for the "
     "library's own, on this machine"},
    {"scratch", "DIR", R | D, "a folder that all nodes share (with --launcher, the current one)"},
    {"launches", "N", R, "spread the repetitions over 1 to 3 jobs that run side by side (1)"},
    {"gpu", "MODEL", S, "h100, a100 or t4 (h100)"},
    {"timeout", "T", S, "the limit for the program (none)"},
    {"allow-finding", "KIND[,...]", S | X, "turn off never-written, barrier or livelock"},
    {"require", "C[,...]", R | V | X | G,
     "add checks to the contract: exact accuracy repeatable agreement\n"
     "nan subnormals memory invariant zeros"},
    {"allow", "C[,...]", R | V | X | G, "report these checks without failing on them"},
    {"accumulate", "T", R | V | G, "the accumulator's type (the data type; f32 for f16 and bf16)"},
    {"max-ulp", "X", R | V | G, "fail on an error above X ulp"},
    {"max-ulp", "X", C, "accept elements up to X ulp apart"},
    {"nan", "POLICY", R | V | E | G,
     "what min and max do with NaN: propagate, ignore or consistent"},
    {"jobs", "N", W, "cases to run side by side (1)"},
    {"budget", "T", W,
     "after every case has run once, go on with more schedules and fresh inputs\nuntil this time "
     "is up, such as 8h"},
    {"resume", NULL, W,
     "continue the store's unfinished sweep of these cases, if it has one;\nwith --slurm, resubmit "
     "its unfinished shards"},
    {"shard", "I/N", W, "run part I of N, from 0, split by case id"},
    {"sweep-id", "TEXT", W, "a name that ties the shards of one sweep together"},
    {"sweep-id", "TEXT", M, "take only the shards that were given this name"},
    {"shards", "N", M, "how many that sweep has; an IN that is not there is then a missing shard"},
    {"slurm", NULL, W, "submit a job array, and a merge that waits for it"},
    {"shards", "N", W, "with --slurm: the size of the array"},
    {"sbatch", "OPTIONS", W, "with --slurm: options for sbatch; repeatable"},
    {"merge-sbatch", "OPTIONS", W,
     "with --slurm: options for the merge's sbatch alone; repeatable"},
    {"wait", NULL, W, "with --slurm: wait for the merge, and give its verdict"},
    {"collect", NULL, W, "with --slurm: merge the shards in --out now, as the merge job does"},
    {"out", "DIR", W,
     "with --slurm: a folder that all nodes share; each sweep gets\none in it (detcheck-sweeps)"},
    {"baseline", "FILE", R | V | X, "fail where the bits are not those that this file records"},
    {"update-baseline", NULL, R | V | X, "record this run's bits in that file"},
    {"html", "FILE", T, "write one page that works offline"},
    {"markdown", "FILE", T, "write a summary that fits a pull-request comment"},
    {"csv", "FILE", T, "write a row for each case"},
    {"junit", "FILE", T, "write a JUnit file"},
    {"against", "RUN", T, "the run to show changes from (the last earlier one of the same cases)"},
    {"keep", "N", P, "keep the last N runs of each suite"},
    {"older-than", "T", P, "remove only runs older than this, such as 30d"},
    {"dry-run", NULL, P, "say what would go, and change nothing"},
    {"no-xfail", NULL, R, "ignore the suite's expected failures"},
    {"strict", NULL, R | V | X, "status 3 for a skip or an inconclusive check, and 1 for an xpass"},
    {"strict", NULL, F, "status 3 if any case's bits could not be compared"},
    {"label", "TEXT", R | V | X, "a tag for the platform, kept in the store"},
    {"db", "FILE", R | V | E | L | D | X | F | T | P,
     "the store (detcheck.db), which `exact` and `doctor` leave alone"},
    {"junit", "FILE", R | V | X | M, "also write a JUnit file"},
    {"json", NULL, R | V | C | L | D | X | M | F | P, "print one JSON document"},
    {"verbose", NULL, R | V | X | M, "show every check of every case"},
    {"verbose", NULL, F, "list every change"},
    {"help", NULL, ~0U, "show this help"},
    {0},
};

_Static_assert(DC_COUNT(flags) <= MOST_FLAGS, "the parser has room for them");

void print_usage(FILE *stream) {
    fputs("detcheck: a correctness and determinism verifier for parallel numerical kernels\n\n"
          "Usage: detcheck COMMAND [OPTION...]\n\n",
          stream);
    for (int id = 0; id < COMMANDS; id++)
        fprintf(stream, "  %-9s %s\n", commands[id].name, commands[id].summary);
    fputs("\nEach command has --help. `detcheck --version` prints the version.\n\n"
          "Exit status: 0 every contract held, 1 one was broken, 2 bad usage or input, 3 could not "
          "check.\n\n"
          "Example:\n  detcheck run --kernel 'cpu/scatter/*' --dtype f32 --reduce sum\n",
          stream);
}

void print_help(command_id id) {
    const command *c = &commands[id];
    printf("detcheck %s: %s\n\nUsage: detcheck %s %s\n\n%s\n\nOptions:\n", c->name, c->summary,
           c->name, c->operands, c->description);
    for (const flag *f = flags; f->name; f++) {
        char usage[40];
        dc_print(usage, sizeof usage, "--%s %s", f->name, f->value ? f->value : "");
        for (const char *line = f->help; *line && (f->commands & DC_BIT(id));
             line += *line == '\n') {
            int length = (int)strcspn(line, "\n");
            printf("  %-23s %.*s\n", line == f->help ? usage : "", length, line);
            line += length;
        }
    }
    printf("\nExample:\n%s", c->examples);
}
