#include "added_columns.h"

#include "support/map.h"

#include <stdlib.h>
#include <string.h>

static const char *next_line(const char *at) {
    return strchr(at, '\n') + 1;
}

static size_t line_length(const char *at) {
    return strcspn(at, "\n");
}

/* The line of the value, or NULL. `name` ends with its line. */
static const char *find_value_line(const char *cells, const char *name) {
    size_t length = line_length(name);
    for (; cells && *cells; cells = next_line(next_line(cells)))
        if (line_length(cells) == length && memcmp(cells, name, length) == 0)
            return next_line(cells);
    return NULL;
}

static void add_line(text *out, const char *string, size_t length) {
    for (size_t i = 0; i < length; i++)
        text_add(out, string[i] == '\n' ? " " : &string[i], 1);
    text_add(out, "\n", 1);
}

static const char *keep_cells(text *cells) {
    const char *kept = cells->count ? keep_string(cells->items) : NULL;
    free(cells->items);
    return kept;
}

const char *read_added_cells(const csv_reader *reader, const strings *header, const int *known,
                             size_t known_count) {
    text cells = {0};
    for (size_t i = 0; i < header->count || i < csv_width(reader); i++) {
        bool is_known = false;
        for (size_t j = 0; j < known_count; j++)
            is_known |= known[j] == (int)i;
        const char *name = i < header->count ? header->items[i] : "", *value = csv_cell(reader, (int)i);
        if (is_known || (!*name && !*value))
            continue;
        if (*name && !find_value_line(cells.items, name))
            add_line(&cells, name, strlen(name));
        else
            text_printf(&cells, "column_%zu\n", i + 1);
        add_line(&cells, value, strlen(value));
    }
    return keep_cells(&cells);
}

void list_added_columns(const char *cells, strings *names) {
    for (; cells && *cells; cells = next_line(next_line(cells))) {
        char *name = format_string("%.*s", (int)line_length(cells), cells);
        bool listed = false;
        for (size_t i = 0; i < names->count; i++)
            listed |= strcmp(names->items[i], name) == 0;
        if (listed)
            free(name);
        else
            APPEND(names, name);
    }
}

const char *join_added_cells(const char *own, const char *other) {
    strings names = {0};
    list_added_columns(own, &names);
    list_added_columns(other, &names);
    text cells = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *value = find_value_line(own, names.items[i]);
        if (!value || !line_length(value))
            value = find_value_line(other, names.items[i]);
        add_line(&cells, names.items[i], strlen(names.items[i]));
        add_line(&cells, value, value ? line_length(value) : 0);
    }
    strings_free(&names);
    return keep_cells(&cells);
}

void format_added_cells(text *out, const char *cells, const strings *names) {
    for (size_t i = 0; i < names->count; i++) {
        const char *line = find_value_line(cells, names->items[i]);
        char *value = format_string("%.*s", line ? (int)line_length(line) : 0, line ? line : "");
        csv_add_text(out, value);
        free(value);
    }
}
