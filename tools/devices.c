#include <inttypes.h>
#include <stdio.h>

#include "listing.h"
#include "steps.h"

static const char *kind_name(const gpucl_device *device)
{
    static const char *const names[] = {
        [GPUCL_DEVICE_GPU] = "gpu", [GPUCL_DEVICE_ACCELERATOR] = "accelerator", [GPUCL_DEVICE_CPU] = "cpu"};

    return names[gpucl_device_get_kind(device)];
}

static void print_text_field(const char *key, const char *text)
{
    printf(", \"%s\": ", key);
    print_json_string(text);
}

static void print_device_as_json(const gpucl_device *device)
{
    printf("{\"index\": %d", gpucl_device_index(device));
    print_text_field("kind", kind_name(device));
    print_text_field("name", gpucl_device_name(device));
    print_text_field("platform", gpucl_device_platform(device));
    print_text_field("driver", gpucl_device_driver(device));
    printf(", \"compute_units\": %d, \"memory_bytes\": %" PRId64 ", \"double\": %s}",
           gpucl_device_compute_units(device), gpucl_device_memory(device),
           gpucl_device_has_double(device) ? "true" : "false");
}

void print_device(const gpucl_device *device)
{
    printf("%d: %s\n", gpucl_device_index(device), gpucl_device_name(device));
    printf("   %s, %d compute units, %.1f GiB, %s\n", kind_name(device), gpucl_device_compute_units(device),
           (double)gpucl_device_memory(device) / 0x1p30,
           gpucl_device_has_double(device) ? "single and double precision" : "single precision only");
    printf("   %s, driver %s\n", gpucl_device_platform(device), gpucl_device_driver(device));
}

/* The library gives the cause to whoever asks for a device. */
static void print_why_none(void)
{
    gpucl_context *context;

    if (gpucl_context_create_with(GPUCL_MODE_AUTO, 0, 0, 0, &context) != GPUCL_OK)
        printf("Kernels can run only in the C loop, since %s\n", gpucl_last_error());
    gpucl_context_destroy(context);
}

void print_devices(bool as_json)
{
    int count = gpucl_device_count();

    if (!as_json) {
        for (int i = 0; i < count; i++)
            print_device(gpucl_device_at(i));
        if (count == 0)
            print_why_none();
        return;
    }

    putchar('[');
    for (int i = 0; i < count; i++) {
        fputs(i > 0 ? ",\n " : "", stdout);
        print_device_as_json(gpucl_device_at(i));
    }
    puts("]");
}
