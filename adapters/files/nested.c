/* Lists in brackets, as Python, NumPy, PyTorch, JSON and C write them. */
#include "adapters/files/sheet.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#define SPACE " \t\v\n"
#define TOKEN_ENDS SPACE ",[]{}"

/* Past a name such as "tensor(", if there is one. */
static const char *find_opening(const char *text) {
    const char *at = dc_skip_remarks(text);
    at += strspn(at, SPACE);
    const char *after = at;
    while (isalpha((unsigned char)*after) || *after == '.')
        after++;
    return *after == '(' ? after + 1 : at;
}

bool dc_is_nested_list(const char *text) {
    const char *at = find_opening(text);
    const char *inner = at + strspn(at, SPACE "[{");
    return (*at == '[' || *at == '{') &&
           (*inner == ']' || dc_is_number(dc_token_of(inner, strcspn(inner, TOKEN_ENDS))));
}

typedef struct nesting {
    dc_sheet *sheet;
    const char *at;
    int rank;
    int64_t sides[DC_MAX_RANK]; /* -1 until a list of that depth has ended */
} nesting;

static dc_status refuse(const nesting *n, const char *fault, dc_error *error) {
    return DC_BAD(error, "%s: %s", dc_sheet_place(n->sheet, n->at).text, fault);
}

static dc_status read_list(nesting *n, int depth, dc_error *error) {
    int64_t count = 0;
    for (n->at++; *(n->at += strspn(n->at, SPACE)) != ']' && *n->at != '}'; count++) {
        bool opens = *n->at == '[' || *n->at == '{';
        dc_token token = dc_token_of(n->at, strcspn(n->at, TOKEN_ENDS));
        DC_TRY(dc_sheet_check_whole(n->sheet, token, error));
        if (!*n->at)
            return refuse(n, "it is truncated: a bracket is not closed", error);
        if (opens != (depth + 1 < n->rank) || *n->at == ',')
            return refuse(n, "these lists do not make up an array", error);
        DC_TRY(opens ? read_list(n, depth + 1, error) : dc_sheet_add(n->sheet, token, error));
        n->at += token.length;
        n->at += strspn(n->at, SPACE);
        n->at += *n->at == ',';
    }
    if (n->sides[depth] >= 0 && n->sides[depth] != count)
        return refuse(n, "this list is not as long as the one before", error);
    n->sides[depth] = count;
    n->at++;
    return DC_OK;
}

dc_status dc_sheet_unnest(dc_sheet *sheet, dc_array *shape, dc_error *error) {
    nesting n = {.sheet = sheet, .at = find_opening(sheet->text)};
    bool is_call = n.at > sheet->text && n.at[-1] == '(';
    sheet->separator = ',';
    for (const char *at = n.at; *at == '[' || *at == '{'; at += 1 + strspn(at + 1, SPACE)) {
        if (n.rank == DC_MAX_RANK)
            return DC_BAD(error, "it has more than %d dimensions", DC_MAX_RANK);
        n.sides[n.rank++] = -1;
    }
    DC_TRY(read_list(&n, 0, error));
    /* A call goes on with words such as "dtype=float32". */
    n.at += is_call ? strcspn(n.at, "[") : strspn(n.at, SPACE ";");
    if (*dc_skip_remarks(n.at))
        return refuse(&n, "the text goes on after its list; save one array in each file", error);
    return dc_array_shape(shape, "the list", DC_F64, n.rank, n.sides, error);
}
