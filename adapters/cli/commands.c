#include "adapters/cli/commands.h"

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
    [EXPLAIN] = {"explain", "ID [OPTION...]", "find a stored case's cause by experiments",
                 "ID is a case's id, or the start of one. The kernel runs again, and each "
                 "experiment is printed with\n"
                 "its result. For a sum, so is the order of its additions. The status is 3 if the "
                 "failure does not\n"
                 "come again.",
                 "  detcheck explain 9f2c41d0\n"},
    [REPLAY] = {"replay", "ID [OPTION...]", "get a stored case's bits again",
                "It runs the schedule of each stored pattern. Where detcheck cannot force the "
                "order, it reruns and\n"
                "says so. The status is 0 if the stored bits come again, and otherwise 1.",
                "  detcheck replay 9f2c41d0\n  detcheck replay 9f2c41d0 --seed 0x5be1c07d33a9f410 "
                "--out bits.npy\n"},
    [SHRINK] = {"shrink", "ID --out DIR [OPTION...]",
                "find the smallest input that breaks a stored case's check",
                "DIR gets the arrays, a suite that shows the fault again, and a bug report. The "
                "status is 2 if the\n"
                "case broke no check, and 3 if its failure does not come again.",
                "  detcheck shrink 9f2c41d0 --out bug\n  detcheck run bug/detcheck.yaml\n"},
    [TIME] =
        {"time", "[SUITE] [OPTION...] [-- COMMAND...]",
         "time kernels along an axis, and find cliffs and regressions",
         "It selects cases as `run` does, by default f32 sums on a large input, and checks their "
         "outputs. A\n"
         "COMMAND without --op is only timed. The simulated GPU gives counts in place of time.\n\n"
         "The status is 1 for a wrong output, a cliff, no scaling or a regression, and 3 if noise "
         "leaves one\n"
         "open. --allow cliff,scaling,regression only reports them.",
         "  detcheck time --kernel 'cpu/scatter/*' --vary spread=0.5,0.01,0.0001 --workers 1,2\n"
         "  detcheck time --against './old data.bin' --metric 'took ([0-9.]+)' -- ./new data.bin\n"
         "  detcheck time determinism-cost\n"},
    [BISECT] = {"bisect", "--good REV --bad REV [OPTION...] -- COMMAND...",
                "find every commit that changed a command's time or bits",
                "Each commit that it tries is checked out with its submodules in a temporary "
                "folder, where --build and\n"
                "COMMAND then start. {root} in either names your checkout, which is only read. A "
                "commit that does\n"
                "not build or run is skipped.\n\n"
                "The status is 1 if it found a step, 0 if there is none, and 3 if it cannot tell.",
                "  detcheck bisect --good v1.0 --bad HEAD --build make -- ./bench {root}/data.bin\n"
                "  detcheck bisect --good v1.0 --bad HEAD --build make --by bits --watch out.npy "
                "-- ./solver\n"},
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
