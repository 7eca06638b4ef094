/* dc_init: copies the starter files that are not there yet, and says what to do with them. */
#include "adapters/api/api.h"
#include "adapters/api/home.h"
#include "adapters/files/replace.h"
#include "adapters/starter/folders.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct starter {
    const char *shipped, *folder, *name, *summary;
} starter;

static const starter starters[] = {
    {"starter/detcheck.yaml", "", "detcheck.yaml", "the suite: which inputs, and how often"},
    {"starter/detcheck_plugin.c", "", "detcheck_plugin.c",
     "a plugin, with a kernel to replace with yours"},
    {"starter/workflow.yml", ".github/workflows/", "detcheck.yml", "a GitHub Actions job"},
};

enum { STARTERS = DC_COUNT(starters), WORKFLOW = STARTERS - 1 };

static dc_status read_shipped(const char *name, dc_text *text, dc_error *error) {
    dc_path path = dc_home(name);
    char line[256];
    FILE *stream = fopen(path.text, "re");
    if (!stream)
        return DC_CANNOT(error, "the installation is incomplete: %s: %s", path.text,
                         strerror(errno));
    while (fgets(line, sizeof line, stream))
        dc_text_add(text, "%s", line);
    bool failed = ferror(stream);
    fclose(stream);
    if (failed)
        return DC_CANNOT(error, "cannot read %s", path.text);
    return text->failed ? DC_NO_MEMORY(error) : DC_OK;
}

/* A link that points nowhere is kept too. */
static dc_status create(const char *path, const dc_text *text, bool *written, dc_error *error) {
    struct stat facts;
    *written = lstat(path, &facts) != 0;
    return *written ? dc_replace_with_text(path, text, error) : DC_OK;
}

/* A build tree has no include folder, but the shipped sources have the plugin's headers too. */
static dc_path find_headers(void) {
    dc_path folder;
    if (access(dc_home(DC_HOME_TO_INCLUDE "/detcheck/plugin.h").text, R_OK) == 0 &&
        realpath(dc_home(DC_HOME_TO_INCLUDE).text, folder.text))
        return folder;
    return dc_home("sources");
}

/* The command's own name must still find it after a change of folder. */
static void add_program(const dc_request *request, dc_text *text) {
    dc_path full;
    bool is_relative = *request->program != '/' && strchr(request->program, '/');
    dc_text_add_word(text, request->out && is_relative && realpath(request->program, full.text)
                               ? full.text
                               : request->program);
}

static void advise(const dc_request *request, const bool *written, dc_text *text) {
    dc_text_add(text, "\nBuild the plugin, and check it:\n\n");
    if (request->out) {
        dc_text_add(text, "  cd%s", *request->out == '-' ? " --" : "");
        dc_text_add_word(text, request->out);
        dc_text_add(text, "\n");
    }
    dc_text_add(text, "  cc -O2 -fopenmp -shared -fPIC -I");
    dc_text_add_word(text, find_headers().text);
    dc_text_add(text, " detcheck_plugin.c -o detcheck_plugin.so\n ");
    add_program(request, text);
    dc_text_add(text, " run%s\n\n",
                written[0] ? " detcheck.yaml" : " --plugin ./detcheck_plugin.so");
    dc_text_add(text, "Keep detcheck_plugin.so and detcheck.db out of version control.\n");
    if (written[WORKFLOW])
        dc_text_add(text, "The job fails until you fill in DETCHECK_REPOSITORY and "
                          "DETCHECK_REVISION at its top.\n");
}

static dc_status init(const dc_request *request, dc_pool *pool, dc_text *contents, dc_text *said,
                      dc_error *error) {
    const char *out = request->out ? request->out : "";
    const char *slash = *out && out[strlen(out) - 1] != '/' ? "/" : "";
    const char *paths[STARTERS];
    bool written[STARTERS];
    for (int i = 0; i < STARTERS; i++)
        DC_TRY(read_shipped(starters[i].shipped, &contents[i], error));
    for (int i = 0; i < STARTERS; i++) {
        const char *folder = dc_pool_print(pool, "%s%s%s", out, slash, starters[i].folder);
        paths[i] = folder ? dc_pool_print(pool, "%s%s", folder, starters[i].name) : NULL;
        if (!paths[i])
            return DC_NO_MEMORY(error);
        DC_TRY(dc_make_folders(folder, error));
    }
    for (int i = 0; i < STARTERS; i++) {
        DC_TRY(create(paths[i], &contents[i], &written[i], error));
        dc_text_add(said, "%s %s: %s\n", written[i] ? "wrote" : "kept ", paths[i],
                    written[i] ? starters[i].summary : "it was there already");
    }
    advise(request, written, said);
    return DC_OK;
}

dc_status dc_init(const dc_request *request, FILE *stream, dc_error *error) {
    dc_caller caller = dc_enter();
    dc_pool pool = {0};
    dc_text contents[STARTERS] = {0};
    dc_text said = {0};
    dc_status status = init(request, &pool, contents, &said, error);
    if (status == DC_OK && stream)
        status = dc_emit(&said, stream, error);
    dc_text_free(&said);
    for (int i = 0; i < STARTERS; i++)
        dc_text_free(&contents[i]);
    dc_pool_free(&pool);
    return dc_leave(&caller, status);
}
