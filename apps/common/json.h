// Writes one JSON object on one line. Inside an array, pass NULL for the key.
#ifndef APP_JSON_H
#define APP_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    bool needs_comma;
} app_json;

app_json app_json_begin(FILE *out);
void app_json_end(app_json *json);

void app_json_begin_object(app_json *json, const char *key);
void app_json_end_object(app_json *json);
void app_json_begin_array(app_json *json, const char *key);
void app_json_end_array(app_json *json);

/// NULL is written as null, and bytes that are not UTF-8 as U+FFFD.
void app_json_string(app_json *json, const char *key, const char *value);
/// Writes 17 significant digits, or null for an infinity or NaN, which JSON lacks.
void app_json_real(app_json *json, const char *key, double value);
void app_json_integer(app_json *json, const char *key, int64_t value);
void app_json_bool(app_json *json, const char *key, bool value);
void app_json_null(app_json *json, const char *key);

#endif
