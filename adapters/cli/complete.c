#include "adapters/cli/complete.h"

#include "adapters/cli/offers.h"

#include <string.h>

/* The option that `word` names, as --name or --name=value. */
static const flag *find_flag(command_id id, const char *word) {
    if (strncmp(word, "--", 2) != 0)
        return NULL;
    size_t length = strcspn(word + 2, "=");
    for (const flag *f = flags; f->name; f++)
        if (f->commands & DC_BIT(id) && strlen(f->name) == length &&
            strncmp(f->name, word + 2, length) == 0)
            return f;
    return NULL;
}

static void offer_flags(offers *o, command_id id) {
    for (const flag *f = flags; f->name; f++) {
        char word[40];
        dc_print(word, sizeof word, "--%s", f->name);
        if (f->commands & DC_BIT(id))
            offer(o, word, f->help);
    }
}

/* `words` are the `count` that stand between the command's name and the one being typed. */
static void complete_arguments(offers *o, command_id id, int count, char *const *words) {
    int operands = 0;
    for (int i = 0; i < count; i++) {
        const char *word = words[i];
        const flag *f = find_flag(id, word);
        if (strcmp(word, "--") == 0 || (*word != '-' && takes_a_program(id))) {
            o->paths = *word == '-' && i == count - 1 ? "programs" : "files";
            return;
        }
        if (*word != '-') {
            o->op = operands++ || o->op ? o->op : word;
        } else if (f && f->value) {
            const char *equals = strchr(word, '=');
            if (!equals && ++i == count) {
                offer_value(o, id, f);
                return;
            }
            if (strcmp(f->name, "op") == 0)
                o->op = equals ? equals + 1 : words[i];
        }
    }
    const flag *f = find_flag(id, o->word);
    if (f && f->value && strchr(o->word, '=')) {
        o->tail = strchr(o->word, '=') + 1;
        offer_value(o, id, f);
    } else if (*o->word == '-') {
        offer_flags(o, id);
    } else if (takes_a_program(id)) {
        o->paths = "programs";
    } else {
        offer_operand(o, id, operands);
        if (!o->lines.length && strcmp(o->paths, "words") == 0)
            offer_flags(o, id);
    }
}

void print_completions(int count, char *const *words) {
    const char *word = count ? words[count - 1] : "";
    offers o = {.word = word, .tail = word, .paths = "words"};
    bool wants_a_command = count <= 1 || (count == 2 && dc_in_list("help,--help,-h", words[0]));
    for (command_id id = 0; id < COMMANDS; id++)
        if (wants_a_command)
            offer(&o, commands[id].name, commands[id].summary);
        else if (strcmp(words[0], commands[id].name) == 0)
            complete_arguments(&o, id, count - 2, words + 1);
    if (count == 1 && *word == '-') {
        offer(&o, "--help", "list the commands");
        offer(&o, "--version", "print the version");
    }
    printf("%s\n%s", o.paths, o.lines.failed ? "" : dc_text_get(&o.lines));
    dc_text_free(&o.lines);
}
