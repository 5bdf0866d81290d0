#include "../programs.h"

/* The east flux and the head of row y, then the north flux and the potential vorticity of the next row. */
INLINE void diagnose(const float *const now[3], float *to, int y, int h, int w)
{
    const int row = wrap(y, h) * w, next = wrap(y + 1, h) * w;
    const float *u = now[0] + row, *v = now[1] + row, *p = now[2] + row;
    const float *u1 = now[0] + next, *v1 = now[1] + next, *p1 = now[2] + next;
    ALONG(1, const int l = WRAP(x - 1), r = WRAP(x + 1); to[x] = (p[x] + p[l]) / 2 * u[x];
          to[w + x] = p[x] + (u[x] * u[x] + u[r] * u[r] + v[x] * v[x] + v1[x] * v1[x]) / 4;
          to[2 * w + x] = (p1[x] + p[x]) / 2 * v1[x];
          to[3 * w + x] = 4 * (0.05f + v1[x] - v1[l] - u1[x] + u[x]) / (p1[x] + p1[l] + p[x] + p[l]));
}

/* One pass a step, with two rows of each diagnostic in cache. The filtered fields are updated in place. */
void shallow_water(In u, In v, In p, float dt, float *out, int h, int w, int steps)
{
    const size_t bytes = sizeof *out * h * w;
    const float *now[3] = {u, v, p}, *old[3] = {u, v, p};
    for (int s = 0; s < steps; s++) {
        const float span = s ? 2 * dt : dt;
        float *next[3], *filtered[3];
        for (int k = 0; k < 3; k++)
            filtered[k] = buffer(k, bytes), next[k] = buffer(3 + 2 * k + s % 2, bytes);
        if (s == steps - 1)
            next[2] = out;
#pragma omp parallel
        {
            const int top = band(0, h), end = band(1, h);
            float rows[2][4 * w];
            diagnose(now, rows[1 - top % 2], top - 1, h, w);
            for (int y = top; y < end; y++) {
                diagnose(now, rows[y % 2], y, h, w);
                const float *east = rows[y % 2], *head = east + w, *north1 = head + w, *q1 = north1 + w;
                const float *east0 = rows[1 - y % 2], *head0 = east0 + w, *north = head0 + w, *q = north + w;
#define LEAP(k, rate)                                                                                        \
    ALONG(1, const int i = y * w + x;                                                                        \
          const float was = old[k][i], is = now[k][i], will = was + span * (rate);                           \
          next[k][i] = will, filtered[k][i] = is + 0.02f * (will - 2 * is + was))
#define PAIR(a, side) ((a)[x] + (a)[WRAP(x + (side))])
                LEAP(0, (q[x] + q1[x]) / 8 * (PAIR(north, -1) + PAIR(north1, -1)) -
                            (head[x] - head[WRAP(x - 1)]));
                LEAP(1, head0[x] - head[x] - PAIR(q, 1) / 8 * (PAIR(east, 1) + PAIR(east0, 1)));
                LEAP(2, east[x] - east[WRAP(x + 1)] + north[x] - north1[x]);
            }
        }
        for (int k = 0; k < 3; k++)
            now[k] = next[k], old[k] = filtered[k];
    }
}

#define LAPLACIAN(up, row, down)                                                                             \
    ((row)[WRAP(x - 1)] + (row)[WRAP(x + 1)] + (up)[x] + (down)[x] - 4 * (row)[x])

INLINE void chemical_potential(const double *c, double *mu, int y, int h, int w)
{
    const double *up = c + wrap(y - 1, h) * w, *row = c + wrap(y, h) * w, *down = c + wrap(y + 1, h) * w;
    ALONG(1, mu[x] = row[x] * row[x] * row[x] - row[x] - 0.5 * LAPLACIAN(up, row, down));
}

/* One pass a step, with three rows of the potential in cache. */
void cahn_hilliard(const double *c, double dt, double *out, int h, int w, int steps)
{
    double *spare = buffer(0, sizeof *out * h * w);
    for (int s = 0; s < steps; s++) {
        double *next = (steps - s) % 2 ? out : spare;
#pragma omp parallel
        {
            const int top = band(0, h), end = band(1, h);
            double mu[3][w];
            for (int y = top - 1; y <= top; y++)
                chemical_potential(c, mu[(y + 3) % 3], y, h, w);
            for (int y = top; y < end; y++) {
                double *up = mu[(y + 2) % 3], *row = mu[y % 3], *down = mu[(y + 1) % 3];
                chemical_potential(c, down, y + 1, h, w);
                ALONG(1, next[y * w + x] = c[y * w + x] + dt * LAPLACIAN(up, row, down));
            }
        }
        c = next;
    }
}

typedef struct {
    float *vx, *vy, *sxx, *syy, *sxy;
    const float *buoyancy, *lambda, *mu, *damp_x, *damp_y;
} Rock;

/* Four rows in order, starting at row y. */
INLINE void four_rows(const float *rows[4], const float *a, int y, int h, int w)
{
    for (int k = 0; k < 4; k++)
        rows[k] = y + k >= 0 && y + k < h ? a + (y + k) * w : ZEROS;
}

#define STAGGERED(a, b, c, d) (9.f / 8 * ((c) - (b)) - 1.f / 24 * ((d) - (a)))
#define DX(row, i) STAGGERED(OR_ZERO(row, (i)-2), OR_ZERO(row, (i)-1), OR_ZERO(row, i), OR_ZERO(row, (i) + 1))
#define DY(rows) STAGGERED((rows)[0][x], (rows)[1][x], (rows)[2][x], (rows)[3][x])

static void step_velocities(Rock rock, float dt, int y, int h, int w)
{
    const float *sxx = rock.sxx + y * w, *b = rock.buoyancy + y * w, *sxy[4], *syy[4], fade = rock.damp_y[y];
    float *vx = rock.vx + y * w, *vy = rock.vy + y * w;
    four_rows(sxy, rock.sxy, y - 2, h, w), four_rows(syy, rock.syy, y - 1, h, w);
    ALONG(2, vx[x] = rock.damp_x[x] * fade * (vx[x] + dt * b[x] * (DX(sxx, x + 1) + DY(sxy))));
    ALONG(2, vy[x] = rock.damp_x[x] * fade * (vy[x] + dt * b[x] * (DX(sxy[2], x) + DY(syy))));
}

static void step_stresses(Rock rock, float dt, int y, int h, int w)
{
    const float *lambda = rock.lambda + y * w, *mu = rock.mu + y * w, *vx[4], *vy[4], fade = rock.damp_y[y];
    float *sxx = rock.sxx + y * w, *syy = rock.syy + y * w, *sxy = rock.sxy + y * w;
    four_rows(vx, rock.vx, y - 1, h, w), four_rows(vy, rock.vy, y - 2, h, w);
    ALONG(2, const float exx = DX(vx[1], x), eyy = DY(vy), damp = rock.damp_x[x] * fade;
          const float swell = lambda[x] * (exx + eyy), stiffness = 2 * mu[x];
          sxx[x] = damp * (sxx[x] + dt * (swell + stiffness * exx));
          syy[x] = damp * (syy[x] + dt * (swell + stiffness * eyy)));
    ALONG(2, sxy[x] = rock.damp_x[x] * fade * (sxy[x] + dt * mu[x] * (DY(vx) + DX(vy[2], x + 1))));
}

static const float *taper(float *damp, int n)
{
    for (int i = 0; i < n; i++) {
        const float depth = 0.015f * most(0, 20 - min(i, n - 1 - i));
        damp[i] = expf(-depth * depth);
    }
    return damp;
}

/* One pass a step, in place: the stresses follow two rows behind the velocities. A band's outer rows of
 * velocities go first, because the next band needs them. */
void elastic_wave(In vx, In vy, In buoyancy, In lambda, In mu, In wavelet, float dt, float *out, int h, int w,
                  int steps)
{
    const size_t bytes = sizeof *out * h * w, row_bytes = sizeof *out * w;
    float damp_x[w], damp_y[h];
    const Rock rock = {buffer(0, bytes), out, buffer(1, bytes), buffer(2, bytes), buffer(3, bytes), buoyancy,
                       lambda,           mu,  taper(damp_x, w), taper(damp_y, h)};
#pragma omp parallel
    {
        const int top = band(0, h), end = band(1, h), centre = h / 2 * w + w / 2;
        for (int i = top * w; i < end * w; i += w) {
            memcpy(rock.vx + i, vx + i, row_bytes), memcpy(rock.vy + i, vy + i, row_bytes);
            memset(rock.sxx + i, 0, row_bytes), memset(rock.syy + i, 0, row_bytes);
            memset(rock.sxy + i, 0, row_bytes);
        }
        for (int s = 0; s < steps; s++) {
#pragma omp barrier
            for (int y = top; y < end; y++)
                if (y < top + 2 || y >= end - 2)
                    step_velocities(rock, dt, y, h, w);
#pragma omp barrier
            for (int y = top; y < end; y++) {
                if (y + 2 < end - 2)
                    step_velocities(rock, dt, y + 2, h, w);
                step_stresses(rock, dt, y, h, w);
                if (y == h / 2) {
                    const float source = damp_x[w / 2] * damp_y[y] * dt * wavelet[s];
                    rock.sxx[centre] += source, rock.syy[centre] += source;
                }
            }
        }
    }
}

/* The vector r + f * p + g * v. */
typedef struct {
    const double *r, *p, *v;
    double f, g;
} Blend;

/* Sets `product` to the operator times the preconditioned blend, which has three rows in cache. With a `p`
 * the blend is stored in `kept`, and sums[0] is the product's dot with b; without, it is its dot with the
 * blend. sums[1] is the product's dot with itself. */
INLINE void precondition_and_multiply(In64 links, In64 diagonal, const double *b, Blend a, bool has_p,
                                      double *kept, double *product, double sums[2], int h, int w)
{
    const int top = band(0, h), end = band(1, h), n = h * w;
    double plain[3][w], hat[3][w], cross = 0, squares = 0;
    for (int y = top - 1; y <= end; y++) {
        double *blend = has_p && y >= top && y < end ? kept + y * w : plain[(y + 3) % 3];
        double *down = hat[(y + 3) % 3];
        if (y < 0 || y == h)
            memset(down, 0, sizeof *down * w);
        else
            ALONG(0, const int i = y * w + x;
                  const double value = a.r[i] + a.g * a.v[i] + (has_p ? a.f * a.p[i] : 0);
                  blend[x] = value, down[x] = value / diagonal[i]);
        if (y <= top)
            continue;
        const int first = (y - 1) * w;
        const double *up = hat[(y + 1) % 3], *row = hat[(y + 2) % 3], *link = links + first;
        const double *own = has_p ? kept + first : plain[(y + 2) % 3], *other = has_p ? b + first : own;
        double *to = product + first;
        ALONG(1, to[x] = own[x] - link[x] * OR_ZERO(row, x - 1) - link[n + x] * OR_ZERO(row, x + 1) -
                         link[2 * n + x] * up[x] - link[3 * n + x] * down[x]);
#pragma omp simd reduction(+ : cross, squares)
        for (int x = 0; x < w; x++)
            cross += to[x] * other[x], squares += to[x] * to[x];
    }
    sums[0] += cross, sums[1] += squares;
}

/* Three passes an iteration, one for each time that it must wait for a sum. */
void bicgstab(In64 links, In64 diagonal, const double *b, double *u, int h, int w, int steps)
{
    const size_t bytes = sizeof *u * h * w;
    double *t = buffer(0, bytes), *residual = buffer(1, bytes), rho = 0;
    Blend direction = {b, b, b, 0, 0};
#pragma omp parallel for simd reduction(+ : rho)
    for (int i = 0; i < h * w; i++)
        u[i] = 0, rho += b[i] * b[i];
    for (int k = 0; k < steps; k++) {
        double *p = buffer(2 + k % 2, bytes), *v = buffer(4 + k % 2, bytes);
        double first[2] = {0}, second[2] = {0}, next = 0;
        const double *r = direction.r;
#pragma omp parallel reduction(+ : first)
        precondition_and_multiply(links, diagonal, b, direction, true, p, v, first, h, w);
        const double alpha = rho / first[0];
#pragma omp parallel reduction(+ : second)
        precondition_and_multiply(links, diagonal, b, (Blend){r, p, v, 0, -alpha}, false, p, t, second, h, w);
        const double omega = second[0] / second[1];
#pragma omp parallel for simd reduction(+ : next)
        for (int i = 0; i < h * w; i++) {
            const double s = r[i] - alpha * v[i], left = s - omega * t[i];
            u[i] += (alpha * p[i] + omega * s) / diagonal[i], residual[i] = left, next += b[i] * left;
        }
        const double beta = next / rho * alpha / omega;
        direction = (Blend){residual, p, v, beta, -beta * omega}, rho = next;
    }
}

/* Relaxes one colour of plane z in place. Whole rows are worked out, because that vectorises well. */
static void relax_plane(float *u, In charge, float omega, int colour, int z, int d, int h, int w)
{
    const float keep = 1 - omega, share = omega / 6;
    float relaxed[w];
    for (int y = 0; y < h; y++) {
        float *row = u + (z * h + y) * w;
        const float *up = y ? row - w : ZEROS, *down = y + 1 < h ? row + w : ZEROS, *f = charge + (row - u);
        const float *front = z ? row - h * w : ZEROS, *back = z + 1 < d ? row + h * w : ZEROS;
        ALONG(1, relaxed[x] = keep * row[x] + share * (OR_ZERO(row, x - 1) + OR_ZERO(row, x + 1) + up[x] +
                                                       down[x] + front[x] + back[x] + f[x]));
        const int parity = (colour + y + z) & 1;
        ALONG(0, if ((x & 1) == parity) row[x] = relaxed[x]);
    }
}

/* One pass a sweep, in place: black follows one plane behind red. A band's outer planes of red go first. */
void sor_3d(In charge, float omega, float *u, int d, int h, int w, int steps)
{
#pragma omp parallel
    {
        const int first = band(0, d), end = band(1, d);
        memset(u + first * h * w, 0, sizeof *u * (end - first) * h * w);
        for (int s = 0; s < steps; s++) {
#pragma omp barrier
            for (int z = first; z < end; z++)
                if (z == first || z == end - 1)
                    relax_plane(u, charge, omega, 0, z, d, h, w);
#pragma omp barrier
            for (int z = first; z < end; z++) {
                if (z + 1 < end - 1)
                    relax_plane(u, charge, omega, 0, z + 1, d, h, w);
                relax_plane(u, charge, omega, 1, z, d, h, w);
            }
        }
    }
}

INLINE void ascend_row(const float *ahead, float *px, float *py, float sigma, int y, int h, int w)
{
    const float *row = ahead + y * w, *down = ahead + clamp(y + 1, h) * w;
    float *a = px + y * w, *b = py + y * w;
    ALONG(1, const float qx = a[x] + sigma * (row[CLAMP(x + 1)] - row[x]);
          const float qy = b[x] + sigma * (down[x] - row[x]);
          const float scale = 1 / sqrtf(most(qx * qx + qy * qy, 1)); a[x] = qx * scale, b[x] = qy * scale);
}

/* One pass an iteration, in place. A band's last row of the dual goes first, because the next band needs it.
 */
void tv_denoise(In noisy, float fidelity, float *u, int h, int w, int steps)
{
    const size_t bytes = sizeof *u * h * w;
    float *px = buffer(0, bytes), *py = buffer(1, bytes), *ahead = buffer(2, bytes);
#pragma omp parallel
    {
        const int top = band(0, h), end = band(1, h);
        double time_step = 0.25;
        memset(px + top * w, 0, sizeof *u * (end - top) * w),
            memset(py + top * w, 0, sizeof *u * (end - top) * w);
        for (int s = 0; s < steps; s++) {
            const double slowing = 1 / sqrt(1 + 0.7 * fidelity * time_step);
            const float tau = time_step, sigma = 1 / (8 * time_step), theta = slowing;
            const float shrink = 1 / (1 + tau * fidelity), *guess = s ? ahead : noisy, *old = s ? u : noisy;
            if (top < end)
                ascend_row(guess, px, py, sigma, end - 1, h, w);
#pragma omp barrier
            for (int y = top; y < end; y++) {
                if (y < end - 1)
                    ascend_row(guess, px, py, sigma, y, h, w);
                const float *a = px + y * w, *b = py + y * w, *up = y ? b - w : ZEROS;
                ALONG(1, const int i = y * w + x;
                      const float was = old[i], divergence = a[x] - OR_ZERO(a, x - 1) + b[x] - up[x];
                      const float next = (was + tau * (divergence + fidelity * noisy[i])) * shrink;
                      u[i] = next, ahead[i] = next + theta * (next - was));
            }
            time_step *= slowing;
#pragma omp barrier
        }
    }
}

/* The sum and the difference of the blurred frames, along row y. */
INLINE void blur_frames(Bytes first, Bytes second, float *sum, float *change, int y, int h, int w)
{
    const int up = clamp(y - 1, h) * w, row = y * w, down = clamp(y + 1, h) * w;
    float a[w], b[w];
    ALONG(0, a[x] = first[up + x] + 2 * first[row + x] + first[down + x];
          b[x] = second[up + x] + 2 * second[row + x] + second[down + x]);
    ALONG(1, const int l = CLAMP(x - 1), r = CLAMP(x + 1);
          const float early = a[l] + 2 * a[x] + a[r], late = b[l] + 2 * b[x] + b[r];
          sum[row + x] = (late + early) / 16, change[row + x] = (late - early) / 16);
}

/* One pass an iteration, which takes both slopes from the frames' sum. The last pass gives the speed. */
void optical_flow(Bytes first, Bytes second, float smoothness, float *out, int h, int w, int steps)
{
    const size_t bytes = sizeof *out * h * w;
    float *sum = buffer(0, bytes), *change = buffer(1, bytes);
#pragma omp parallel for
    for (int y = 0; y < h; y++)
        blur_frames(first, second, sum, change, y, h, w);
    for (int s = 0; s < steps; s++) {
        const float *u = buffer(2 + s % 2, bytes), *v = buffer(4 + s % 2, bytes);
        float *new_u = buffer(3 - s % 2, bytes), *new_v = buffer(5 - s % 2, bytes);
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const int up = clamp(y - 1, h) * w, row = y * w, down = clamp(y + 1, h) * w;
#define AVERAGE(a)                                                                                           \
    ((2 * ((a)[row + l] + (a)[row + r] + (a)[up + x] + (a)[down + x]) +                                      \
      ((a)[up + l] + (a)[up + r] + (a)[down + l] + (a)[down + r])) *                                         \
     (1.f / 12))
#define CORRECT(from_u, from_v)                                                                              \
    ALONG(1, const int l = CLAMP(x - 1), r = CLAMP(x + 1); const float a = (from_u), b = (from_v);           \
          const float ix = (sum[row + r] - sum[row + l]) / 4, iy = (sum[down + x] - sum[up + x]) / 4;        \
          const float error = (ix * a + iy * b + change[row + x]) / (smoothness + ix * ix + iy * iy);        \
          new_u[row + x] = a - ix * error, new_v[row + x] = b - iy * error)
            if (s == 0)
                CORRECT(0, 0);
            else
                CORRECT(AVERAGE(u), AVERAGE(v));
            if (s == steps - 1)
                ALONG(0, const int i = row + x; out[i] = sqrtf(new_u[i] * new_u[i] + new_v[i] * new_v[i]));
        }
    }
}

/* One pass an iteration: a batch of samples stays in cache between its densities and its moments. */
void gaussian_mixture(In64 samples, In64 start, double *model, int n, int steps)
{
    enum { K = 5, BATCH = 256 };
    memcpy(model, start, sizeof *model * 3 * K);
    for (int s = 0; s < steps; s++) {
        double height[K], decay[K], sums[3 * K] = {0};
        for (int k = 0; k < K; k++)
            height[k] = model[k] / sqrt(model[2 * K + k]), decay[k] = -0.5 / model[2 * K + k];
#pragma omp parallel for reduction(+ : sums)
        for (int i = 0; i < n; i += BATCH) {
            const int w = min(BATCH, n - i);
            const double *a = samples + i;
            double density[K][BATCH], scale[BATCH];
            for (int k = 0; k < K; k++) {
                const double mean = model[K + k];
                ALONG(0, density[k][x] = height[k] * exp(decay[k] * (a[x] - mean) * (a[x] - mean)));
            }
            ALONG(0, scale[x] =
                         1 / (density[0][x] + density[1][x] + density[2][x] + density[3][x] + density[4][x]));
            for (int k = 0; k < K; k++) {
                double mass = 0, first = 0, second = 0;
#pragma omp simd reduction(+ : mass, first, second)
                for (int x = 0; x < w; x++) {
                    const double share = density[k][x] * scale[x];
                    mass += share, first += share * a[x], second += share * a[x] * a[x];
                }
                sums[k] += mass, sums[K + k] += first, sums[2 * K + k] += second;
            }
        }
        for (int k = 0; k < K; k++) {
            const double mean = sums[K + k] / sums[k];
            model[k] = sums[k] / n, model[K + k] = mean,
            model[2 * K + k] = sums[2 * K + k] / sums[k] - mean * mean;
        }
    }
}

/* Finds the forces, and kicks the velocities for a time `span`. It gives the sum of their squares. A batch's
 * separations are gathered first, so that the arithmetic vectorises. */
static double force_and_kick(In64 r, Indices neighbours, Out64 force, Out64 v, double span, int n)
{
    enum { SLOTS = 18, BATCH = 128 };
    double squares = 0;
#pragma omp parallel for reduction(+ : squares)
    for (int first = 0; first < n; first += BATCH) {
        const int w = min(BATCH, n - first);
        double f[3][BATCH] = {0}, gap[3][BATCH];
        for (int k = 0; k < SLOTS; k++) {
            for (int x = 0; x < w; x++) {
                const int i = first + x, j = neighbours[k * n + i];
                for (int axis = 0; axis < 3; axis++)
                    gap[axis][x] = j < 0 ? 2 : r[3 * i + axis] - r[3 * j + axis];
            }
            ALONG(0, const double dx = gap[0][x], dy = gap[1][x], dz = gap[2][x];
                  const double squared = dx * dx + dy * dy + dz * dz, inverse2 = 1 / squared;
                  const double inverse6 = inverse2 * inverse2 * inverse2;
                  const double push =
                      (squared < 1.75 * 1.75 ? 48 : 0) * inverse2 * inverse6 * (inverse6 - 0.5);
                  f[0][x] += push * dx, f[1][x] += push * dy, f[2][x] += push * dz);
        }
        for (int x = 0; x < w; x++)
            for (int axis = 0; axis < 3; axis++) {
                const int i = 3 * (first + x) + axis;
                force[i] = f[axis][x], v[i] += span * f[axis][x], squares += v[i] * v[i];
            }
    }
    return squares;
}

/* Two passes a step. The thermostat's scale is applied with the next step's first kick. */
void molecular_dynamics(In64 position, In64 velocity, Indices neighbours, double dt, double *v, int side,
                        int steps)
{
    const int n = side * side * side;
    double *r = buffer(0, sizeof *v * 3 * n), *force = buffer(1, sizeof *v * 3 * n), scale = 1;
#pragma omp parallel for simd
    for (int i = 0; i < 3 * n; i++)
        r[i] = position[i], v[i] = velocity[i];
    force_and_kick(r, neighbours, force, v, 0, n);
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for simd
        for (int i = 0; i < 3 * n; i++)
            v[i] = scale * v[i] + dt / 2 * force[i], r[i] += dt * v[i];
        const double temperature = force_and_kick(r, neighbours, force, v, dt / 2, n) / (3.0 * n);
        scale = sqrt(1 + 0.05 * (0.2 / temperature - 1));
    }
#pragma omp parallel for simd
    for (int i = 0; i < 3 * n; i++)
        v[i] *= scale;
}

#define TENDENCY(a) (((a)[x + 1] - (a)[x - 2]) * (a)[x - 1] - (a)[x] + 8)

/* Forecasts and analyses w sites from `first`, in cache. The four stages need 8 more sites on the left, and 4
 * on the right. */
static void assimilate(In64 state, In64 observed, Out64 next, double dt, int first, int w, int members, int n)
{
    double padded[w + 12], work[3][w + 12], sum[w], squares[w];
    double *b = work[0] + 8, *c = work[1] + 8, *total = work[2] + 8;
    ALONG(0, sum[x] = squares[x] = 0);
    for (int m = 0; m < members; m++) {
        const double *a = state + m * n + first;
        double *to = next + m * n + first;
        if (first < 8 || first + w + 4 > n) {
            for (int x = 0; x < w + 12; x++)
                padded[x] = state[m * n + wrap(first + x - 8, n)];
            a = padded + 8;
        }
#pragma omp simd
        for (int x = -6; x < w + 3; x++) {
            const double k = TENDENCY(a);
            total[x] = k, b[x] = a[x] + dt / 2 * k;
        }
#pragma omp simd
        for (int x = -4; x < w + 2; x++) {
            const double k = TENDENCY(b);
            total[x] += 2 * k, c[x] = a[x] + dt / 2 * k;
        }
#pragma omp simd
        for (int x = -2; x < w + 1; x++) {
            const double k = TENDENCY(c);
            total[x] += 2 * k, b[x] = a[x] + dt * k;
        }
        ALONG(0, const double value = a[x] + dt / 6 * (total[x] + TENDENCY(b));
              to[x] = value, sum[x] += value, squares[x] += value * value);
    }
    double *shift = sum, *scale = squares;
    ALONG(0, const double mean = sum[x] / members, variance = (squares[x] - sum[x] * mean) / (members - 1);
          const double gain = variance / (variance + 4); scale[x] = 1.05 * sqrt(1 - gain);
          shift[x] = mean + gain * (observed[first + x] - mean) - scale[x] * mean);
    for (int m = 0; m < members; m++)
        ALONG(0, next[m * n + first + x] = shift[x] + scale[x] * next[m * n + first + x]);
}

/* One pass a cycle. */
void ensemble_filter(const double *state, In64 observations, double dt, double *out, int members, int n,
                     int steps)
{
    enum { PIECE = 512 };
    double *spare = buffer(0, sizeof *out * members * n);
    for (int s = 0; s < steps; s++) {
        double *next = (steps - s) % 2 ? out : spare;
#pragma omp parallel for
        for (int i = 0; i < n; i += PIECE)
            assimilate(state, observations + s * n, next, dt, i, min(PIECE, n - i), members, n);
        state = next;
    }
}
