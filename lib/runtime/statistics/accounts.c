#include "runtime/statistics/accounts.h"

#include <stdlib.h>
#include <string.h>

double *open_account(gpucl_context *context, const char *name)
{
    CHAIN_EACH (node, &context->accounts)
        if (strcmp(CHAIN_ITEM(node, account)->name, name) == 0)
            return CHAIN_ITEM(node, account)->statistics;

    account *made = context->backend->is_profiling ? calloc(1, sizeof *made + strlen(name) + 1) : NULL;
    if (!made)
        return context->statistics;
    memcpy(made->name, name, strlen(name) + 1);
    chain_append(&context->accounts, &made->link);
    return made->statistics;
}

void accounts_destroy(gpucl_context *context)
{
    CHAIN_EACH (node, &context->accounts)
        free(CHAIN_ITEM(node, account));
}
