/* Reads the place and the cell back out of a message. */
#include <ctype.h>
#include <gpucl/gpucl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the colon before the number that ends at `end`, or NULL. */
static const char *number_before(const char *message, const char *end, int *number)
{
    const char *digits = end;

    while (digits > message && isdigit((unsigned char)digits[-1]))
        digits--;
    if (digits == end || digits == message || digits[-1] != ':')
        return NULL;
    long value = strtol(digits, NULL, 10);
    *number = value < INT_MAX ? (int)value : INT_MAX;
    return digits - 1;
}

bool gpucl_error_place(const char *message, char *file, size_t file_size, int *line, int *column)
{
    const char *end = message ? strstr(message, ": error: ") : NULL;
    int found_line = 0, found_column = 0;

    end = end ? number_before(message, end, &found_column) : NULL;
    end = end ? number_before(message, end, &found_line) : NULL;
    if (!end)
        return false;
    const char *start = end;
    while (start > message && start[-1] != '\n')
        start--;
    if (file)
        snprintf(file, file_size, "%.*s", (int)(end - start), start);
    if (line)
        *line = found_line;
    if (column)
        *column = found_column;
    return true;
}

/* A failed cell's line ends with it. Before that, the kernel's own text may say anything. */
static bool read_cell(const char *text, int64_t cell[3])
{
    static const char *const labels[] = {", in cell x=", " y=", " z="};

    for (int axis = 0; axis < 3; axis++) {
        char *end;

        if (strncmp(text, labels[axis], strlen(labels[axis])) != 0)
            return false;
        cell[axis] = strtoll(text + strlen(labels[axis]), &end, 10);
        text = end;
    }
    return *text == '\n' || *text == '\0';
}

bool gpucl_error_cell(const char *message, int64_t cell[3])
{
    int64_t found[3];

    for (const char *at = message; at && (at = strstr(at, ", in cell ")); at++) {
        if (!read_cell(at, found))
            continue;
        if (cell)
            memcpy(cell, found, sizeof found);
        return true;
    }
    return false;
}
