#include "adapters/kit/guide.h"

#include <inttypes.h>

static void add_columns(const dc_operation *op, const char *gap, dc_text *text) {
    static const char *const fixed[] = {"reps", "dtype", "reduce", "shape", "out_shape"};
    dc_text_add(text, "output");
    for (int i = 0; i < DC_COUNT(fixed); i++)
        dc_text_add(text, "%s%s", gap, fixed[i]);
    for (const dc_array_schema *array = op->arrays; array->name; array++)
        dc_text_add(text, "%s%s", gap, array->name);
    for (const dc_param_schema *param = op->params; param->name; param++)
        dc_text_add(text, "%s%s", gap, param->name);
}

static const char *file_of(const dc_kit_call *call, const char *array) {
    for (int i = 0; i < call->file_count; i++)
        if (strcmp(call->files[i].array, array) == 0)
            return call->files[i].path;
    return "-";
}

static const char *value_of(const dc_kit_call *call, const char *param) {
    const char *value = dc_settings_get(&call->params, param);
    return value ? value : "-";
}

void dc_kit_write_list(const dc_kit *kit, dc_text *text) {
    add_columns(kit->op, "\t", text);
    for (int i = 0; i < kit->cases.count; i++) {
        const dc_kit_case *c = kit->cases.at[i];
        for (int k = 0; k < c->calls.count; k++) {
            const dc_kit_call *call = c->calls.at[k];
            dc_text_add(text, "\n" DC_KIT_OUTPUTS "/%s\t%" PRId64 "\t%s\t%s\t%s\t%s", call->name,
                        call->reps, dc_dtype_names[c->dtype], dc_reduce_names[c->reduce],
                        call->shape.text, call->out_shape.text);
            for (const dc_array_schema *array = kit->op->arrays; array->name; array++)
                dc_text_add(text, "\t%s", file_of(call, array->name));
            for (const dc_param_schema *param = kit->op->params; param->name; param++)
                dc_text_add(text, "\t%s", value_of(call, param->name));
        }
    }
    dc_text_add(text, "\n");
}

/* Adds a column as an argument, unless it is `usual` in every call. */
static void add_argument(const dc_kit *kit, const char *name, const char *usual,
                         const char *(*read)(const dc_kit_call *, const char *), dc_text *text) {
    for (int i = 0; i < kit->cases.count; i++) {
        const dc_kit_case *c = kit->cases.at[i];
        for (int k = 0; k < c->calls.count; k++)
            if (strcmp(read(c->calls.at[k], name), usual) != 0) {
                dc_text_add(text, " \"$%s\"", name);
                return;
            }
    }
}

static const char *form_of(const dc_operation *op) {
    return op->sparse ? "npz" : "npy";
}

static void add_loop(const dc_kit *kit, dc_text *text) {
    const dc_kit_case *first = kit->cases.at[0];
    bool dtypes = false;
    bool reductions = false;
    for (int i = 1; i < kit->cases.count; i++) {
        dtypes |= ((dc_kit_case *)kit->cases.at[i])->dtype != first->dtype;
        reductions |= ((dc_kit_case *)kit->cases.at[i])->reduce != first->reduce;
    }
    dc_text_add(text,
                "```sh\nmkdir -p " DC_KIT_OUTPUTS "\ntail -n +2 " DC_KIT_LIST " | while read -r ");
    add_columns(kit->op, " ", text);
    dc_text_add(text, " rest; do\n    for rep in $(seq \"$reps\"); do\n        ./my_kernel%s%s",
                dtypes ? " \"$dtype\"" : "", reductions ? " \"$reduce\"" : "");
    for (const dc_array_schema *array = kit->op->arrays; array->name; array++)
        add_argument(kit, array->name, "-", file_of, text);
    for (const dc_param_schema *param = kit->op->params; param->name; param++)
        add_argument(kit, param->name, param->preset ? param->preset : "-", value_of, text);
    dc_text_add(text, " \"$output.$rep.%s\" </dev/null\n    done\ndone\n```\n", form_of(kit->op));
}

void dc_kit_write_readme(const dc_kit *kit, dc_text *text) {
    const dc_operation *op = kit->op;
    dc_text_add(text,
                "# Calls of %s for detcheck\n\n"
                "The operation %s.\n"
                "Run your kernel on each row of `" DC_KIT_LIST "`, `reps` times, and save each "
                "result as `OUTPUT.REP.%s`:\n\n",
                op->name, op->summary, form_of(op));
    add_loop(kit, text);
    dc_text_add(
        text,
        "\nThen bring this folder to a machine with detcheck, and run "
        "`detcheck verify FOLDER`.\n"
        "With `--strict`, a missing output gives status 3.\n\n"
        "- `-` in a column means that the call has no such array or parameter. `shape` is "
        "that of `%s`.\n"
        "- The inputs are `.npy` files in C order, little-endian. Indices, offsets and keys "
        "are int64.\n"
        "  Their data starts at byte 10 + N, where N is the 16-bit number at byte 8.\n"
        "- An output has the type `dtype`. It may also be raw bytes (`.bin`), text "
        "(`.txt`, `.csv`), `.npz` or `.safetensors`.\n"
        "  Text needs every bit, as with `%%a` or `%%.16e`.\n"
        "- More repetitions make a stronger check. Each must be a new run of the kernel.\n"
        "- Leave `" DC_KIT_INPUTS "/` and `" DC_KIT_MANIFEST "` as they are, and put "
        "nothing else in `" DC_KIT_OUTPUTS "/`.\n",
        op->arrays[0].name);
    if (op->sparse)
        dc_text_add(text,
                    "- The archive holds `indptr`, `indices` and `data`. In its place, save "
                    "`OUTPUT.REP.indptr.npy` and likewise the others.\n"
                    "  `out_shape` is the most entries that there can be. Save only those that "
                    "there are.\n");
    else if (op->outputs[1].name)
        dc_text_add(text, "- To have `%s` checked too, save it as `OUTPUT.REP.%s.npy`.\n",
                    op->outputs[1].name, op->outputs[1].name);
    if (strcmp(op->name, "reduce_by_key") == 0)
        dc_text_add(text, "- `out_shape` is the most that an output can need. Save one element for "
                          "each run.\n");
}
