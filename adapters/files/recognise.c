/* Which form a file has. Raw binary has no mark, so it is what is left once the others, and the
 * forms that detcheck cannot read, are ruled out. */
#include "adapters/files/forms.h"
#include "adapters/files/unicode.h"

#include <detcheck/base/text.h>

#include <ctype.h>

enum { SAMPLE_BYTES = 4096 };

typedef struct sample {
    char bytes[SAMPLE_BYTES];
    size_t length;
    char suffix[16]; /* of the name, in lower case */
} sample;

static bool starts(const sample *s, const char *magic) {
    return s->length >= strlen(magic) && memcmp(s->bytes, magic, strlen(magic)) == 0;
}

static const dc_form *by_mark(const sample *s) {
    if (starts(s, "\x93NUMPY"))
        return &dc_npy_form;
    if (starts(s, "PK\x03\x04") || starts(s, "PK\x05\x06"))
        return &dc_npz_form;
    bool has_header = s->length > 10 && memcmp(s->bytes + 4, "\0\0\0\0{", 5) == 0 && s->bytes[9] &&
                      strchr("\"} \n", s->bytes[9]);
    return has_header ? &dc_safetensors_form : NULL;
}

static bool is_pickle(dc_file *file, const sample *s) {
    return s->length > 3 && s->bytes[0] == '\x80' && s->bytes[1] >= 2 && s->bytes[1] <= 5 &&
           (memcmp(s->bytes + 2, "\x8a\x0a\x6c\xfc", 4) == 0 || /* torch.save's old format */
            (fseeko(file->stream, -1, SEEK_END) == 0 && fgetc(file->stream) == '.'));
}

static const char *foreign_form(dc_file *file, const sample *s) {
    static const struct {
        const char *magic;
        const char *what;
    } others[] = {
        {"\x1f\x8b\x08", "it is compressed with gzip; unpack it first"},
        {"\x28\xb5\x2f\xfd", "it is compressed with zstd; unpack it first"},
        {"\xfd\x37\x7a\x58\x5a", "it is compressed with xz; unpack it first"},
        {"BZh91AY", "it is compressed with bzip2; unpack it first"},
        {"\x89HDF", "it is an HDF5 file; save the array with np.save"},
        {"CDF\x01", "it is a NetCDF file; save the array with np.save"},
        {"CDF\x02", "it is a NetCDF file; save the array with np.save"},
        {"MATLAB ", "it is a MATLAB file; save the array with np.save, or as raw binary"},
        {"PAR1", "it is a Parquet file; save the column with np.save"},
        {"ARROW1", "it is an Arrow file; save the column with np.save"},
        {"\xd0\xcf\x11\xe0", "it is a spreadsheet; save the sheet as CSV"},
        {"%%MatrixMarket", "it is a Matrix Market file; save the dense array with np.save"},
        {"version https://git-lfs", "it is a Git LFS pointer; run `git lfs pull`"},
    };
    for (int i = 0; i < DC_COUNT(others); i++)
        if (starts(s, others[i].magic))
            return others[i].what;
    return is_pickle(file, s) ? "it looks like a Python pickle; save the array with np.save" : NULL;
}

/* A name that promises a form must not let a damaged file pass as raw binary. */
static const dc_form *by_name(const sample *s) {
    if (strcmp(s->suffix, "npy") == 0)
        return &dc_npy_form;
    if (strcmp(s->suffix, "npz") == 0)
        return &dc_npz_form;
    if (strcmp(s->suffix, "safetensors") == 0)
        return &dc_safetensors_form;
    if (dc_in_list("csv,tsv,txt,json", s->suffix))
        return &dc_text_form;
    return dc_in_list("bin,raw", s->suffix) ? &dc_raw_form : NULL;
}

dc_status dc_recognise(dc_file *file, dc_error *error) {
    sample s = {0};
    dc_stream stream;
    const char *dot = strrchr(file->path, '.');
    for (size_t i = 0; dot && dot[i + 1] && i + 1 < sizeof s.suffix; i++)
        s.suffix[i] = (char)tolower((unsigned char)dot[i + 1]);
    s.length = file->bytes < SAMPLE_BYTES ? (size_t)file->bytes : SAMPLE_BYTES;
    DC_TRY(dc_file_stream(file, 0, &stream, error));
    DC_TRY(dc_stream_read(&stream, s.bytes, s.length, "the file", error));
    const dc_form *named = by_name(&s);
    if (!s.length && named && named->describes_itself)
        return DC_BAD(error, "it is empty");
    if ((file->form = by_mark(&s)))
        return DC_OK;
    dc_element element;
    bool has_type = file->member && dc_element_named(file->member, &element);
    const char *foreign = has_type ? NULL : foreign_form(file, &s);
    if (foreign)
        return DC_BAD(error, "%s", foreign);
    file->form = named                                   ? named
                 : dc_looks_like_text(s.bytes, s.length) ? &dc_text_form
                                                         : &dc_raw_form;
    return DC_OK;
}
