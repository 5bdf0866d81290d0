#include "files/name_list.h"

#include <sys/param.h>

#include "files/failure.h"

void name_list_add(name_list *list, const char *name, size_t length)
{
    size_t used = strlen(list->text), room = sizeof list->text - used;
    const char *comma = list->count++ ? ", " : "";

    if ((size_t)snprintf(list->text + used, room, "%s'%.*s'", comma, (int)MIN(length, room), name) >= room)
        memcpy(list->text + sizeof list->text - sizeof "...", "...", sizeof "...");
}

bool refuse_part(const input *in, const char *kind, const name_list *list)
{
    if (list->count == 0)
        return FAIL("%s has no named %s", in->path, kind);
    if (in->part)
        return FAIL("%s has no %s '%s'; it has %s", in->path, kind, in->part, list->text);
    return FAIL("%s has more than one %s: write %s:NAME with one of %s", in->path, kind, in->path,
                list->text);
}
