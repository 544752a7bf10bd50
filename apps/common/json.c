#include "common/json.h"

#include <math.h>

// The length of the UTF-8 sequence at `text`, or 0 if it is ill-formed (RFC 3629, section 4).
static int sequence_length(const unsigned char *text) {
    if (text[0] < 0x80) return 1;
    if (text[0] < 0xC2 || text[0] > 0xF4) return 0;
    if ((text[0] == 0xE0 && text[1] < 0xA0) || (text[0] == 0xED && text[1] > 0x9F)) return 0;
    if ((text[0] == 0xF0 && text[1] < 0x90) || (text[0] == 0xF4 && text[1] > 0x8F)) return 0;
    int length = 2 + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    for (int i = 1; i < length; i++)
        if ((text[i] & 0xC0) != 0x80) return 0;
    return length;
}

static void write_quoted(FILE *out, const char *text) {
    fputc('"', out);
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        int length = sequence_length(next);
        if (length == 0)
            fputs("\\ufffd", out);
        else if (*next == '"' || *next == '\\')
            fprintf(out, "\\%c", *next);
        else if (*next < ' ')
            fprintf(out, "\\u%04x", *next);
        else
            fwrite(next, 1, (size_t)length, out);
        next += length ? length : 1;
    }
    fputc('"', out);
}

// Writes what precedes a value, and returns the stream for the value itself.
static FILE *begin_value(app_json *json, const char *key) {
    if (json->needs_comma) fputs(", ", json->out);
    json->needs_comma = true;
    if (key) {
        write_quoted(json->out, key);
        fputs(": ", json->out);
    }
    return json->out;
}

static void open_group(app_json *json, const char *key, char bracket) {
    fputc(bracket, begin_value(json, key));
    json->needs_comma = false;
}

static void close_group(app_json *json, char bracket) {
    fputc(bracket, json->out);
    json->needs_comma = true;
}

app_json app_json_begin(FILE *out) {
    app_json json = {.out = out};
    open_group(&json, NULL, '{');
    return json;
}

void app_json_end(app_json *json) { fputs("}\n", json->out); }

void app_json_begin_object(app_json *json, const char *key) { open_group(json, key, '{'); }
void app_json_end_object(app_json *json) { close_group(json, '}'); }
void app_json_begin_array(app_json *json, const char *key) { open_group(json, key, '['); }
void app_json_end_array(app_json *json) { close_group(json, ']'); }

void app_json_null(app_json *json, const char *key) { fputs("null", begin_value(json, key)); }

void app_json_string(app_json *json, const char *key, const char *value) {
    if (value)
        write_quoted(begin_value(json, key), value);
    else
        app_json_null(json, key);
}

void app_json_real(app_json *json, const char *key, double value) {
    if (isfinite(value))
        fprintf(begin_value(json, key), "%.17g", value);
    else
        app_json_null(json, key);
}

void app_json_integer(app_json *json, const char *key, int64_t value) {
    fprintf(begin_value(json, key), "%lld", (long long)value);
}

void app_json_bool(app_json *json, const char *key, bool value) {
    fputs(value ? "true" : "false", begin_value(json, key));
}
