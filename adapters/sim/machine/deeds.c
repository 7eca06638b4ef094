#include "adapters/sim/machine/deeds.h"

#include "adapters/sim/alu/alu.h"
#include "adapters/sim/machine/findings.h"
#include "adapters/sim/machine/footprint.h"
#include "adapters/sim/machine/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

/* The bytes themselves serve only to show a difference, so they are kept while they are few. */
enum { MOST_CONTENT = 4 << 20, CONTENT_OF_A_PROCESS = 16 << 20, MIXED_TYPES = -1 };

/* What the device has done to an allocation. */
typedef struct sim_history {
    sim_allocation *allocation;
    sim_footprint written, spare;
    uint64_t last_writer; /* 0 if its state has been noted since */
    uint64_t atomic_queue;
    uint32_t flags;
    int dtype;
    int place; /* in `histories` */
} sim_history;

typedef struct contact {
    sim_allocation *allocation;
    sim_footprint footprint;
    bool read, delivered, atomic, stored;
    uint32_t flags;
    int dtype;
} contact;

struct sim_deed {
    sim_ticket ticket;
    const sim_function *kernel;
    const char *call;
    SIM_LIST(contact) contacts;
    const sim_insn *float_atomic; /* the first */
    bool sums_in_shared;
    uint64_t printed; /* a digest, or 0 */
};

static SIM_LIST(sim_history *) histories;
static uint32_t threaded;

uint64_t sim_take_serials(int count) {
    static uint64_t taken;
    static _Thread_local uint64_t taken_here;
    taken += (uint64_t)count;
    taken_here += (uint64_t)count;
    threaded |= taken != taken_here ? SIM_THREADED : 0U;
    return taken - (uint64_t)count + 1;
}

static void append(int file, sim_entry entry, struct iovec name, struct iovec rest) {
    entry.process = getpid();
    entry.flags |= threaded;
    entry.payload = name.iov_len + rest.iov_len;
    /* In one piece, since several processes may share the file. */
    struct iovec parts[] = {{&entry, sizeof entry}, name, rest};
    if (file < 0 || writev(file, parts, DC_COUNT(parts)) != (ssize_t)(sizeof entry + entry.payload))
        sim_lacks("cannot write the journal of launches: %s", strerror(errno));
}

static struct iovec with_its_zero(const char *text) {
    return (struct iovec){(void *)text, strlen(text) + 1};
}

static void write_entry(sim_entry entry, const char *name, struct iovec rest) {
    static int file;
    static pid_t writer;
    if (writer != getpid()) {
        const char *path = getenv(SIM_ENV_JOURNAL);
        writer = getpid();
        file = open(path ? path : "", O_WRONLY | O_APPEND | O_CLOEXEC);
        append(file, (sim_entry){SIM_ENTRY_PROCESS}, with_its_zero(""), (struct iovec){0});
    }
    append(file, entry, with_its_zero(name), rest);
}

static void write_memory(sim_entry entry, const sim_allocation *allocation,
                         const sim_footprint *footprint) {
    /* Likely results and likely scratch, so that the second cannot crowd out the first. */
    static uint64_t kept[2];
    entry.allocation = allocation->number;
    entry.flags |= allocation->kind >= SIM_MANAGED ? SIM_HOST_REACHES : 0U;
    entry.dtype = entry.dtype == MIXED_TYPES ? 0 : entry.dtype;
    uint64_t *account = &kept[entry.kind == SIM_ENTRY_DELIVERY || entry.flags];
    uint64_t bytes = footprint->high - footprint->low;
    if (bytes > MOST_CONTENT || *account + bytes > CONTENT_OF_A_PROCESS)
        bytes = 0;
    *account += bytes;
    uint8_t *content = bytes ? sim_new(bytes) : NULL;
    sim_footprint_digest(footprint, allocation, &entry, content);
    write_entry(entry, sim_describe_allocation(allocation).text, (struct iovec){content, bytes});
    free(content);
}

sim_deed *sim_begin_deed(sim_ticket ticket, const sim_function *kernel, const char *call) {
    if (!sim.keeps_journal)
        return NULL;
    sim_deed *deed = sim_new(sizeof *deed);
    *deed = (sim_deed){ticket, kernel, call};
    return deed;
}

static contact *contact_with(sim_deed *deed, sim_allocation *allocation) {
    for (int i = deed->contacts.count - 1; i >= 0; i--)
        if (deed->contacts.at[i].allocation == allocation)
            return &deed->contacts.at[i];
    contact made = {allocation};
    if (allocation->history) {
        made.footprint = allocation->history->spare;
        allocation->history->spare = (sim_footprint){0};
    }
    int place = SIM_ADD(deed->contacts, made);
    return &deed->contacts.at[place];
}

static int dtype_of(const sim_type *type) {
    if (!type || type->kind != 'f' || type->bits < 16)
        return MIXED_TYPES;
    if (type->bits == 16)
        return type->exponent_bits == 8 ? DC_BF16 : DC_F16;
    return type->bits == 32 ? DC_F32 : DC_F64;
}

static int joined(int dtype, int other) {
    return !dtype || dtype == other ? other : MIXED_TYPES;
}

/* The kernels' heap has no order to go by, and a nameless variable is the runtime's own. */
static bool is_followed(const sim_allocation *allocation) {
    return allocation && allocation->kind != SIM_HEAP &&
           (allocation->kind != SIM_VARIABLE || allocation->name.length);
}

void sim_note_access(sim_deed *deed, const sim_insn *insn, sim_touch touch, uint64_t address,
                     uint64_t bytes) {
    /* Of the other instructions that write, only a reducing copy has a type and a variant. */
    bool atomic = insn && touch == SIM_WRITES &&
                  (insn->step == sim_step_atomic ||
                   (insn->step != sim_step_store && insn->type && insn->variant));
    bool sums = atomic && insn->variant == SIM_ATOMIC_ADD && insn->type->kind == 'f';
    sim_allocation *allocation = sim_allocation_at(address);
    if (sums && !deed->float_atomic)
        deed->float_atomic = insn;
    deed->sums_in_shared |= sums && !allocation;
    if (!is_followed(allocation))
        return;
    contact *c = contact_with(deed, allocation);
    c->read |= touch == SIM_READS || atomic;
    if (touch == SIM_READS)
        return;
    sim_footprint_add(&c->footprint, allocation, address - allocation->region.base, bytes);
    c->delivered = touch == SIM_DELIVERS;
    c->atomic |= atomic;
    c->stored |= !atomic;
    c->flags |= sums ? SIM_FLOAT_ATOMICS : 0U;
    c->dtype = joined(c->dtype, dtype_of(insn ? insn->type : NULL));
}

void sim_note_printing(sim_deed *deed, uint64_t digest) {
    if (deed)
        deed->printed = sim_digest(deed->printed, digest) | 1;
}

static sim_history *history_of(sim_allocation *allocation) {
    if (!allocation->history) {
        allocation->history = sim_new(sizeof *allocation->history);
        allocation->history->allocation = allocation;
        allocation->history->place = SIM_ADD(histories, allocation->history);
    }
    return allocation->history;
}

static void write_contact(const sim_deed *deed, contact *c) {
    sim_entry entry = {SIM_ENTRY_READ, .serial = deed->ticket.serial};
    if (c->read)
        write_memory(entry, c->allocation, &(sim_footprint){0});
    if (!c->footprint.high)
        return;
    sim_history *history = history_of(c->allocation);
    if (!c->delivered) {
        c->flags |= deed->sums_in_shared && c->stored ? SIM_FLOAT_ATOMICS : 0U;
        if (c->atomic && history->atomic_queue && history->atomic_queue != deed->ticket.queue)
            history->flags |= SIM_CONTESTED;
        history->atomic_queue = c->atomic ? deed->ticket.queue : history->atomic_queue;
        history->flags |= c->flags;
        history->dtype = joined(history->dtype, c->dtype);
        if (history->last_writer < entry.serial)
            history->last_writer = entry.serial;
        sim_footprint_join(&history->written, c->allocation, &c->footprint);
    }
    entry.kind = c->delivered ? SIM_ENTRY_DELIVERY : SIM_ENTRY_WRITE;
    entry.flags = c->flags | (history->flags & SIM_CONTESTED);
    entry.dtype = c->delivered ? history->dtype : c->dtype;
    write_memory(entry, c->allocation, &c->footprint);
}

static void write_heading(const sim_deed *deed) {
    sim_entry entry = {deed->kernel ? SIM_ENTRY_LAUNCH : SIM_ENTRY_MOVE,
                       .serial = deed->ticket.serial, .exact = deed->printed};
    const sim_insn *atomic = deed->float_atomic;
    sim_words place = {""};
    if (atomic && atomic->location.line)
        place =
            sim_describe_location(atomic->function->unit,
                                  atomic->inlined_at.line ? atomic->inlined_at : atomic->location);
    entry.flags = (atomic ? SIM_FLOAT_ATOMICS : 0U) | (deed->printed ? SIM_PRINTED : 0U);
    write_entry(entry, deed->kernel ? sim_plain_name(deed->kernel->name).text : deed->call,
                with_its_zero(place.text));
}

void sim_end_deed(sim_deed *deed) {
    if (!deed)
        return;
    write_heading(deed);
    for (int i = 0; i < deed->contacts.count; i++) {
        contact *c = &deed->contacts.at[i];
        if (!c->allocation->freed)
            write_contact(deed, c);
        /* A new one would cost as much for one word of a large allocation as for all of it. */
        sim_history *history = c->allocation->history;
        sim_footprint_clear(&c->footprint);
        if (history && !history->spare.bits)
            history->spare = c->footprint;
        else
            free(c->footprint.bits);
    }
    free(deed->contacts.at);
    free(deed);
}

static void write_state(sim_history *history) {
    if (history->last_writer)
        write_memory((sim_entry){SIM_ENTRY_STATE, history->flags, .dtype = history->dtype,
                                 .serial = history->last_writer},
                     history->allocation, &history->written);
    history->last_writer = 0;
}

void sim_note_release(sim_allocation *allocation) {
    sim_history *history = allocation->history;
    if (!history)
        return;
    /* Registered memory is the program's, which may have freed it by now. */
    if (allocation->kind != SIM_REGISTERED)
        write_state(history);
    histories.at[history->place] = histories.at[--histories.count];
    histories.at[history->place]->place = history->place;
    free(history->written.bits);
    free(history->spare.bits);
    free(history);
    allocation->history = NULL;
}

void sim_note_rest(void) {
    for (int i = 0; i < histories.count; i++)
        if (histories.at[i]->flags & SIM_CONTESTED)
            write_state(histories.at[i]);
}

void sim_note_exit(void) {
    while (histories.count)
        sim_note_release(histories.at[0]->allocation);
}
