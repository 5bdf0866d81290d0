/* The list of devices, and which of them a mode opens. */
#include <stdio.h>
#include <string.h>

#include "os/float_environment.h"
#include "os/process.h"
#include "runtime/lifetime.h"

enum {
    MAX_CHOICES = 64,
    KNOWN_FLAGS = GPUCL_REQUIRE_OPENCL | GPUCL_DEVICE_IN_TURN | GPUCL_PROFILE | GPUCL_FUSE
};

typedef struct options {
    gpucl_mode mode;
    int index, turn, core_limit, flags;
} options;

int gpucl_device_count(void)
{
    int count;

    opencl_devices(&count);
    return count;
}

const gpucl_device *gpucl_device_at(int index)
{
    int count;
    const gpucl_device *devices = opencl_devices(&count);

    return index >= 0 && index < count ? &devices[index] : NULL;
}

int gpucl_device_index(const gpucl_device *device)
{
    return device ? device->index : -1;
}

gpucl_device_kind gpucl_device_get_kind(const gpucl_device *device)
{
    return device ? device->kind : GPUCL_DEVICE_C_LOOP;
}

const char *gpucl_device_name(const gpucl_device *device)
{
    return device ? device->name : "";
}

const char *gpucl_device_platform(const gpucl_device *device)
{
    return device ? device->platform : "";
}

const char *gpucl_device_driver(const gpucl_device *device)
{
    return device ? device->driver : "";
}

int gpucl_device_compute_units(const gpucl_device *device)
{
    return device ? device->figures.compute_units : 0;
}

int64_t gpucl_device_memory(const gpucl_device *device)
{
    return device ? device->memory_bytes : 0;
}

bool gpucl_device_has_double(const gpucl_device *device)
{
    return device && device->figures.has_fp64;
}

gpucl_status gpucl_mode_from_name(const char *name, gpucl_mode *mode)
{
    static const struct {
        const char *name;
        gpucl_mode mode;
    } modes[] = {{"auto", GPUCL_MODE_AUTO},  {"gpu", GPUCL_MODE_GPU}, {"webgl", GPUCL_MODE_GPU},
                 {"webgl2", GPUCL_MODE_GPU}, {"cpu", GPUCL_MODE_CPU}, {"fallback", GPUCL_MODE_FALLBACK}};

    if (!name || !mode)
        return FAIL_NULL(name ? "the place for the mode" : "the name");
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(name, modes[i].name) == 0) {
            *mode = modes[i].mode;
            return GPUCL_OK;
        }
    }
    return FAIL(GPUCL_ERROR_ARGUMENT, "unknown mode '%s': the modes are auto, gpu, cpu and fallback", name);
}

static gpucl_status apply_environment(options *options)
{
    const char *mode = environment_text("GPUCL_MODE");

    if (environment_switch("GPUCL_REQUIRE_OPENCL", false))
        options->flags |= GPUCL_REQUIRE_OPENCL;
    if (environment_switch("GPUCL_PROFILE", false))
        options->flags |= GPUCL_PROFILE;
    if (options->mode != GPUCL_MODE_AUTO || options->index != GPUCL_ANY_DEVICE)
        return GPUCL_OK;
    if (mode && gpucl_mode_from_name(mode, &options->mode) != GPUCL_OK)
        return FAIL(GPUCL_ERROR_ARGUMENT, "GPUCL_MODE: %s", gpucl_last_error());
    if (options->mode != GPUCL_MODE_FALLBACK)
        options->index = environment_index("GPUCL_DEVICE");
    if (options->index < GPUCL_ANY_DEVICE)
        return FAIL(GPUCL_ERROR_ARGUMENT, "GPUCL_DEVICE must be a device's index, not '%s'",
                    environment_text("GPUCL_DEVICE"));
    return GPUCL_OK;
}

static bool suits(const gpucl_device *device, gpucl_mode mode)
{
    return mode == GPUCL_MODE_AUTO || (mode == GPUCL_MODE_GPU && device->kind == GPUCL_DEVICE_GPU) ||
           (mode == GPUCL_MODE_CPU && (device->kind == GPUCL_DEVICE_CPU || device->is_also_cpu));
}

static const char *wanted_device(gpucl_mode mode)
{
    return mode == GPUCL_MODE_GPU ? "GPU" : mode == GPUCL_MODE_CPU ? "OpenCL CPU device" : "OpenCL device";
}

/* Names break a tie, because the order of platforms may differ from one node to the next. */
static bool is_better(const gpucl_device *a, const gpucl_device *b, gpucl_mode mode)
{
    if (a->kind != b->kind)
        return mode == GPUCL_MODE_CPU ? a->kind > b->kind : a->kind < b->kind;
    if (reads_host_memory(&a->figures) != reads_host_memory(&b->figures))
        return reads_host_memory(&b->figures);
    return a->merit != b->merit ? a->merit > b->merit : strcmp(a->platform, b->platform) < 0;
}

/* Turns go only to devices that compute alike, and that are not the same one under another driver. */
static bool is_peer(const gpucl_device *a, const gpucl_device *b)
{
    return a->kind == b->kind && reads_host_memory(&a->figures) == reads_host_memory(&b->figures) &&
           strcmp(a->platform, b->platform) == 0 && strcmp(a->driver, b->driver) == 0;
}

/* The devices that suit the mode, best first. */
static int rank_devices(gpucl_mode mode, const gpucl_device *ranked[MAX_CHOICES])
{
    int count = 0;

    for (int i = 0; i < gpucl_device_count() && count < MAX_CHOICES; i++) {
        const gpucl_device *device = gpucl_device_at(i);

        if (device->defect || !suits(device, mode))
            continue;
        int at = count++;
        for (; at > 0 && is_better(device, ranked[at - 1], mode); at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = device;
    }
    return count;
}

static gpucl_status open_device(const gpucl_device *device, const options *options, backend **out)
{
    gpucl_status status = opencl_open(device, options->core_limit, options->flags & GPUCL_PROFILE, out);

    return status == GPUCL_OK ? status : FAIL(status, "cannot open %s: %s", device->name, gpucl_last_error());
}

static gpucl_status fail_without_device(gpucl_mode mode)
{
    int count;
    const gpucl_device *devices = opencl_devices(&count);
    const char *omissions = opencl_omissions();

    if (count == 0)
        return FAIL(GPUCL_ERROR_NO_DEVICE, "no %s was found: %s", wanted_device(mode), omissions);
    return FAIL(GPUCL_ERROR_NO_DEVICE, "no %s was found: OpenCL has only %s%s%s%s", wanted_device(mode),
                devices[0].name, count > 1 ? " and other devices that will not do" : "",
                *omissions ? "; " : "", omissions);
}

static gpucl_status open_by_index(const options *options, backend **out)
{
    const gpucl_device *device = gpucl_device_at(options->index);

    if (gpucl_device_count() == 0)
        return fail_without_device(options->mode);
    if (!device)
        return FAIL(GPUCL_ERROR_NO_DEVICE, "there is no device %d: the last is device %d", options->index,
                    gpucl_device_count() - 1);
    if (device->defect)
        return FAIL(GPUCL_ERROR_NO_DEVICE, "device %d, %s, %s", options->index, device->name, device->defect);
    if (!suits(device, options->mode))
        return FAIL(GPUCL_ERROR_NO_DEVICE, "device %d, %s, is no %s", options->index, device->name,
                    wanted_device(options->mode));
    return open_device(device, options, out);
}

/* Moves the best device's peers up behind it, and counts them all. */
static int gather_peers(const gpucl_device **ranked, int count)
{
    int peers = 1;

    for (int i = 1; i < count; i++) {
        const gpucl_device *device = ranked[i];

        if (!is_peer(device, ranked[0]))
            continue;
        for (int at = i; at > peers; at--)
            ranked[at] = ranked[at - 1];
        ranked[peers++] = device;
    }
    return peers;
}

static gpucl_status open_best(const options *options, backend **out)
{
    const gpucl_device *ranked[MAX_CHOICES];
    int count = rank_devices(options->mode, ranked);

    if (count == 0)
        return fail_without_device(options->mode);

    int peers = gather_peers(ranked, count);
    gpucl_status status = GPUCL_ERROR_NO_DEVICE;
    for (int i = 0; i < count && status != GPUCL_OK; i++)
        status = open_device(ranked[i < peers ? (i + options->turn % peers) % peers : i], options, out);
    return status;
}

static gpucl_status open_c_loop(const options *options, const char *reason, gpucl_context **context)
{
    backend *backend;
    gpucl_status status = c_loop_open(options->core_limit, &backend);

    if (status != GPUCL_OK)
        return status;
    backend->is_profiling = options->flags & GPUCL_PROFILE;
    status = context_adopt(backend, options->flags, context);
    if (status == GPUCL_OK)
        snprintf((*context)->fallback_reason, sizeof(*context)->fallback_reason, "%s", reason);
    return status;
}

static gpucl_status open_context(const options *options, gpucl_context **context)
{
    backend *backend;

    if (options->mode == GPUCL_MODE_FALLBACK)
        return open_c_loop(options, "", context);

    gpucl_status status =
        options->index >= 0 ? open_by_index(options, &backend) : open_best(options, &backend);
    if (status == GPUCL_OK)
        return context_adopt(backend, options->flags, context);
    if (options->index >= 0 || options->mode == GPUCL_MODE_GPU)
        return status;
    if (options->flags & GPUCL_REQUIRE_OPENCL)
        return FAIL(status, "%s; and GPUCL_REQUIRE_OPENCL forbids the C loop", gpucl_last_error());

    status = open_c_loop(options, gpucl_last_error(), context);
    if (status == GPUCL_OK)
        set_message("%s", "");
    return status;
}

gpucl_status gpucl_context_create_with(gpucl_mode mode, int device, int core_limit, int flags,
                                       gpucl_context **context)
{
    bool in_turn = flags & GPUCL_DEVICE_IN_TURN;
    options options = {mode, in_turn ? GPUCL_ANY_DEVICE : device, in_turn && device > 0 ? device : 0,
                       core_limit, flags};

    if (!context)
        return FAIL_NULL("the place for the context");
    *context = NULL;
    if ((unsigned)mode > GPUCL_MODE_FALLBACK)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a mode", (int)mode);
    if (device < GPUCL_ANY_DEVICE || core_limit < 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the %s is negative",
                    core_limit < 0 ? "core limit" : "device's index");
    if (flags & ~KNOWN_FLAGS)
        return FAIL(GPUCL_ERROR_ARGUMENT, "unknown flags %#x", (unsigned)(flags & ~KNOWN_FLAGS));
    if (mode == GPUCL_MODE_FALLBACK && options.index != GPUCL_ANY_DEVICE)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the mode fallback runs the C loop, so it takes no device");

    gpucl_status status = apply_environment(&options);
    if (status != GPUCL_OK)
        return status;
    float_environment_enter();
    status = open_context(&options, context);
    float_environment_leave();
    return status;
}

gpucl_status gpucl_context_create(gpucl_mode mode, gpucl_context **context)
{
    return gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, 0, context);
}

static gpucl_status fail_without_target(const char *name)
{
    char names[256] = "";

    for (int family = 0; family < FAMILY_COUNT; family++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", family ? ", " : "",
                 target_of_family((gpu_family)family)->name);
    return FAIL(GPUCL_ERROR_ARGUMENT, "unknown target '%s': the targets are %s", name, names);
}

gpucl_status gpucl_context_create_for_target(const char *name, gpucl_context **context)
{
    if (!context)
        return FAIL_NULL("the place for the context");
    *context = NULL;
    if (!name)
        return FAIL_NULL("the target's name");
    const gpu_target *target = target_named(name);
    if (!target)
        return fail_without_target(name);
    gpucl_status status = gpucl_context_create(GPUCL_MODE_FALLBACK, context);
    if (!*context)
        return status;
    gpucl_device *device = &(*context)->backend->device;
    (*context)->target = &target->figures;
    snprintf(device->name, sizeof device->name, "%s (target %s)", target->model, target->name);
    return GPUCL_OK;
}
