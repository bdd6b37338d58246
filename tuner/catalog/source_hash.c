#include "source_hash.h"

#include "support/map.h"
#include "support/system.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SOURCE_MIB = 16 };

static bool is_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static char *splice_lines(const char *source) {
    char *spliced = copy_string(source), *end = spliced;
    for (const char *at = source; *at; at++) {
        if (at[0] == '\\' && at[1] == '\n')
            at++;
        else if (at[0] == '\\' && at[1] == '\r' && at[2] == '\n')
            at += 2;
        else
            *end++ = *at;
    }
    *end = '\0';
    return spliced;
}

/* The length of the comment or white space at `at`; 0 where there is neither. */
static size_t blank_length(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end + 2 - at) : strlen(at);
    }
    return isspace((unsigned char)*at) != 0;
}

static size_t token_length(const char *at) {
    size_t length = 1;
    if (is_word(*at)) {
        while (is_word(at[length]))
            length++;
    } else if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at && at[length] != '\n')
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        length += at[length] == *at;
    }
    return length;
}

static bool would_join(char left, char right) {
    static const char pairs[][3] = {"++", "--", "&&", "||", "<<", ">>", "::", "##", "->", "/*", "//"};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == left && pairs[i][1] == right)
            return true;
    return is_word(left) && is_word(right);
}

void normalize_source(const char *source, text *out) {
    char *spliced = splice_lines(source);
    bool line_start = true, spaced = false, defining = false;
    size_t directive_tokens = 0; /* 0 outside a directive */
    text_add(out, "\n", 1);
    for (const char *at = spliced; *at;) {
        size_t blank = blank_length(at);
        if (*at == '\n') {
            text_add(out, "\n", directive_tokens > 0);
            directive_tokens = 0;
            line_start = true;
        }
        if (blank) {
            spaced = true;
            at += blank;
            continue;
        }
        char last = out->items[out->count - 1];
        if (line_start && *at == '#')
            text_add(out, "\n", last != '\n');
        directive_tokens += directive_tokens || (line_start && *at == '#');
        if (directive_tokens == 2)
            defining = strncmp(at, "define", 6) == 0;
        bool starts_macro_body = defining && directive_tokens == 4; /* F (x) is not F(x) */
        text_add(out, " ", spaced && (starts_macro_body || would_join(last, *at)));
        size_t length = token_length(at);
        text_add(out, at, length);
        at += length;
        line_start = spaced = false;
    }
    free(spliced);
}

/* NULL for a header that is not the project's. */
static char *find_header(const char *name, const char *includer, const char *include_folder) {
    int length = (int)strcspn(name, "\">\n");
    char *path = format_string("%.*s/%.*s", (int)(strrchr(includer, '/') - includer), includer, length, name);
    char *found = realpath(path, NULL);
    free(path);
    if (found)
        return found;
    path = format_string("%s/%.*s", include_folder, length, name);
    found = realpath(path, NULL);
    free(path);
    return found;
}

static void queue_headers(const char *source, const char *path, const char *include_folder, strings *queue) {
    static const char directive[] = "\n#include";
    for (const char *at = strstr(source, directive); at; at = strstr(at, directive)) {
        at += strlen(directive);
        if (*at != '"' && *at != '<')
            fatal("%s: an #include must name its file, so that a change to that file is noticed", path);
        char *header = find_header(at + 1, path, include_folder);
        if (header)
            APPEND(queue, header);
    }
}

uint64_t hash_source(const char *path, const char *include_folder) {
    uint64_t hash = HASH_START;
    strings queue = {0};
    map seen = {0};
    APPEND(&queue, copy_string(path));
    for (size_t i = 0; i < queue.count; i++) {
        char *file = queue.items[i];
        if (map_get(&seen, file))
            continue;
        map_put(&seen, file, file);
        text source = {0}, normal = {0};
        failure why;
        if (!read_file(file, (size_t)SOURCE_MIB << 20, &source, &why))
            fatal("%s", why.message);
        normalize_source(source.items, &normal);
        hash = hash_string(hash, normal.items);
        queue_headers(normal.items, file, include_folder, &queue);
        free(source.items);
        free(normal.items);
    }
    map_free(&seen, NULL);
    strings_free(&queue);
    return hash;
}
