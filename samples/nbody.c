/* A cloud of stars falls together under gravity. Leapfrog steps should keep its energy. */
#include "sample.h"

enum { BODIES = 250, STEPS = 100 };
static const double time_step = 0.01, softening = 0.01, mass = 1.0 / BODIES;

static float positions[BODIES][3], velocities[BODIES][3];

static double kinetic_energy(void)
{
    double energy = 0;

    for (int i = 0; i < BODIES; i++)
        for (int axis = 0; axis < 3; axis++)
            energy += 0.5 * mass * velocities[i][axis] * velocities[i][axis];
    return energy;
}

static double potential_energy(void)
{
    double energy = 0;

    for (int i = 0; i < BODIES; i++) {
        for (int j = 0; j < i; j++) {
            double square = softening;
            for (int axis = 0; axis < 3; axis++)
                square += pow(positions[i][axis] - positions[j][axis], 2);
            energy -= mass * mass / sqrt(square);
        }
    }
    return energy;
}

/* Adds `rate` times `duration` to `quantity`, in place. */
static void integrate(gpucl_kernel *advance, gpucl_array *quantity, gpucl_array *rate, double duration)
{
    check(gpucl_kernel_enqueue(advance,
                               GPUCL_ARGS(GPUCL_ARRAY(quantity), GPUCL_ARRAY(rate), gpucl_number(duration)),
                               GPUCL_INTO(quantity)));
}

static void simulate(gpucl_context *gpu)
{
    gpucl_kernel *gravity, *advance;
    check(gpucl_kernel_create(gpu, GPUCL_JS(function (positions) {
        const [x, y, z] = positions[this.thread.x];
        let ax = 0, ay = 0, az = 0;
        for (const other of positions) {
            const dx = other[0] - x, dy = other[1] - y, dz = other[2] - z;
            const nearness = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + this.constants.softening);
            const pull = this.constants.mass * nearness ** 3;
            ax += pull * dx;
            ay += pull * dy;
            az += pull * dz;
        }
        return [ax, ay, az];
    }), &gravity));
    check(gpucl_kernel_set_constant(gravity, "mass", gpucl_number(mass)));
    check(gpucl_kernel_set_constant(gravity, "softening", gpucl_number(softening)));
    check(gpucl_kernel_set_output(gravity, GPUCL_EXTENT(BODIES)));

    check(gpucl_kernel_create(gpu, GPUCL_JS(function (quantity, rate, duration) {
        const { x, y } = this.thread;
        return quantity[y][x] + duration * rate[y][x];
    }), &advance));
    check(gpucl_kernel_set_output(advance, GPUCL_EXTENT(3, BODIES)));

    gpucl_array *position, *velocity, *acceleration;
    check(gpucl_array_upload(gpu, GPUCL_F32(positions, BODIES, 3), &position));
    check(gpucl_array_upload(gpu, GPUCL_F32(velocities, BODIES, 3), &velocity));
    check(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(BODIES, 3), &acceleration));
    for (int step = 0; step < STEPS; step++) {
        integrate(advance, position, velocity, time_step / 2);
        check(gpucl_kernel_enqueue(gravity, GPUCL_ARGS(GPUCL_ARRAY(position)), GPUCL_INTO(acceleration)));
        integrate(advance, velocity, acceleration, time_step);
        integrate(advance, position, velocity, time_step / 2);
    }
    check(gpucl_array_read(position, positions, sizeof positions));
    check(gpucl_array_read(velocity, velocities, sizeof velocities));
}

int main(void)
{
    uint64_t state = 1;
    for (int i = 0; i < BODIES; i++)
        for (int axis = 0; axis < 3; axis++)
            positions[i][axis] = (float)(2 * next_uniform(&state) - 1);
    double before = potential_energy();

    gpucl_context *gpu = open_device();
    simulate(gpu);
    gpucl_context_destroy(gpu);

    /* Measured against the energy of motion, so that stars which never moved would not pass. */
    double kinetic = kinetic_energy(), after = kinetic + potential_energy();
    printf("energy %.6f before and %.6f after, of which %.6f is kinetic\n", before, after, kinetic);
    return verdict("energy drift over kinetic energy", fabs(after - before) / kinetic, 1e-3);
}
