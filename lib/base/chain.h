/* A circular list whose links live inside its items, each as a member called `link`. */
#ifndef GPUCL_BASE_CHAIN_H
#define GPUCL_BASE_CHAIN_H

#include <stdbool.h>
#include <stddef.h>

typedef struct chain {
    struct chain *previous, *next;
} chain;

#define CHAIN_ITEM(node, type) ((type *)(void *)((char *)(node)-offsetof(type, link)))

/* The body may remove `node`, and no other. */
#define CHAIN_EACH(node, head)                                                                               \
    for (chain * (node) = (head)->next, *node##_after = (node)->next; (node) != (head);                      \
         (node) = node##_after, node##_after = (node)->next)

static inline void chain_init(chain *head)
{
    head->previous = head->next = head;
}

static inline void chain_append(chain *head, chain *node)
{
    *node = (chain){head->previous, head};
    head->previous->next = node;
    head->previous = node;
}

static inline void chain_prepend(chain *head, chain *node)
{
    chain_append(head->next, node);
}

static inline void chain_remove(chain *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

#endif
