#include "os/signals.h"

#ifndef _WIN32
#include <dlfcn.h>
#include <string.h>

#include "os/thread.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>
#define IN_THE_PROGRAM _dyld_get_image_header(0)
#else
#include <sys/auxv.h>
#define IN_THE_PROGRAM ((const void *)getauxval(AT_PHDR)) /* NOLINT(performance-no-int-to-ptr) */
#endif

/* There is one table, because a second thread could otherwise save a driver's handlers as the host's. */
static os_mutex lock = OS_MUTEX_INIT;
static struct sigaction hosts[NSIG];
static int open_pairs;

/* Where the file that holds `address` is loaded, or NULL. */
static const void *file_at(const void *address)
{
    Dl_info owner;

    return dladdr(address, &owner) ? owner.dli_fbase : NULL;
}

static const void *file_of(const struct sigaction *action)
{
    void *address;

    memcpy(&address, &action->sa_handler, sizeof address);
    return file_at(address);
}

static bool is_hosts(const struct sigaction *action)
{
    const void *file = file_of(action);
    bool is_known = !file || file == file_at(IN_THE_PROGRAM);

    for (int i = 1; i < NSIG && !is_known; i++)
        is_known = file == file_of(&hosts[i]);
    return is_known;
}

static void review_handlers(void)
{
    for (int i = 1; i < NSIG; i++) {
        struct sigaction now;

        if (sigaction(i, NULL, &now) != 0)
            continue;
        if (open_pairs == 0 || now.sa_handler == hosts[i].sa_handler || is_hosts(&now))
            hosts[i] = now;
        else
            sigaction(i, &hosts[i], NULL);
    }
}

void save_signal_handlers(signal_handlers *saved)
{
    sigaltstack(NULL, &saved->stack);
    mutex_lock(&lock);
    review_handlers();
    open_pairs++;
    mutex_unlock(&lock);
}

void restore_signal_handlers(const signal_handlers *saved)
{
    mutex_lock(&lock);
    review_handlers();
    open_pairs--;
    mutex_unlock(&lock);
    if (saved->stack.ss_flags == 0)
        sigaltstack(&saved->stack, NULL);
}
#endif
