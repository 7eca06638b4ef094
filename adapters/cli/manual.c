/* Writes the man pages from the tables that --help prints: detcheck.1 from its template, whose line
 * "@COMMANDS@" stands for their list, and a page for each command. */
#include "adapters/cli/commands.h"

#include <string.h>

/* Writes text that roff takes literally. */
static void put(FILE *page, const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        static const char special[] = "\\-'`^~\"";
        static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                              "\\(ha", "\\(ti", "\\(dq"};
        const char *found = strchr(special, text[i]);
        if (text[i] == '.' && (i == 0 || text[i - 1] == '\n'))
            fputs("\\&", page);
        if (found)
            fputs(escapes[found - special], page);
        else
            fputc(text[i], page);
    }
}

/* An empty line parts paragraphs, and what stands in backquotes becomes bold. */
static void put_prose(FILE *page, const char *text) {
    for (bool bold = false; *text;) {
        size_t length = strcspn(text, "`\n");
        put(page, text, length);
        text += length;
        if (*text == '`') {
            bold = !bold;
            fputs(bold ? "\\fB" : "\\fR", page);
        } else if (*text) {
            fputs(text[1] == '\n' ? "\n.PP" : "\n", page);
        }
        text += *text != '\0';
    }
    fputc('\n', page);
}

/* Lines as they are, less `margin` spaces at the start of each. */
static void put_lines(FILE *page, const char *text, size_t margin) {
    while (*text) {
        text += strspn(text, " ") < margin ? 0 : margin;
        size_t length = strcspn(text, "\n");
        put(page, text, length);
        fputc('\n', page);
        text += length + (text[length] == '\n');
    }
}

static void put_command(FILE *page, command_id id) {
    const command *c = &commands[id];
    fprintf(page, ".TH detcheck-%s 1 \"\" \"detcheck " DC_VERSION "\"\n.nh\n.ad l\n", c->name);
    fprintf(page, ".SH NAME\ndetcheck\\-%s \\- ", c->name);
    put_prose(page, c->summary);
    fprintf(page, ".SH SYNOPSIS\n.nf\ndetcheck %s ", c->name);
    put_lines(page, c->operands, strlen("Usage: "));
    fputs(".fi\n.SH DESCRIPTION\n", page);
    put_prose(page, c->description);
    fputs(".SH OPTIONS\nDefaults stand in parentheses.\n", page);
    for (const flag *f = flags; f->name; f++) {
        if (!(f->commands & DC_BIT(id)))
            continue;
        fputs(".TP\n\\fB\\-\\-", page);
        put(page, f->name, strlen(f->name));
        if (f->value) {
            fputs(" \\fI", page);
            put(page, f->value, strlen(f->value));
        }
        fputs("\\fR\n", page);
        put_prose(page, f->help);
    }
    fputs(".SH EXAMPLES\n.EX\n", page);
    put_lines(page, c->examples, 2);
    fputs(".EE\n.SH SEE ALSO\n.BR detcheck (1)\n", page);
}

static void put_overview(FILE *page, FILE *template) {
    char line[256];
    fputs(".TH detcheck 1 \"\" \"detcheck " DC_VERSION "\"\n.nh\n.ad l\n", page);
    while (fgets(line, sizeof line, template)) {
        if (strcmp(line, "@COMMANDS@\n") != 0) {
            fputs(line, page);
            continue;
        }
        for (command_id id = 0; id < COMMANDS; id++) {
            fprintf(page, ".TP 10\n.B %s\n", commands[id].name);
            put_prose(page, commands[id].summary);
        }
    }
}

int main(int argc, char **argv) {
    FILE *template = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!template) {
        fputs("Usage: manual TEMPLATE, in the folder that is to hold the pages\n", stderr);
        return 2;
    }
    int status = 0;
    for (command_id id = 0; id <= COMMANDS && !status; id++) {
        char name[64] = "detcheck.1";
        if (id < COMMANDS)
            dc_print(name, sizeof name, "detcheck-%s.1", commands[id].name);
        FILE *page = fopen(name, "w");
        if (page && id < COMMANDS)
            put_command(page, id);
        else if (page)
            put_overview(page, template);
        if (!page || fclose(page) != 0) {
            perror(name);
            status = 1;
        }
    }
    fclose(template);
    return status;
}
