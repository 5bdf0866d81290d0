#include "../programs.h"

/* The divergence is made in the first sweep, and the pressure's gradient is subtracted in place. */
void projection(const float *u, const float *v, float dt, float *out, int h, int w, int steps)
{
    const size_t bytes = sizeof *out * h * w;
    float *p = buffer(0, bytes), *spare = buffer(1, bytes), *source = out;
#pragma omp parallel for
    for (int y = 0; y < h; y++)
        memset(p + y * w, 0, sizeof *p * w);
    for (int s = 0; s < steps; s++) {
        float *new_u = buffer(2 + s % 2, bytes), *new_v = buffer(4 + s % 2, bytes);
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const int up = wrap(y - 1, h) * w, row = y * w, down = wrap(y + 1, h) * w;
#define TRANSPORT(a)                                                                                         \
    ((a)[i] + 0.5f * dt *                                                                                    \
                  ((a)[l] + (a)[r] + (a)[up + x] + (a)[down + x] - 4 * (a)[i] - u[i] * ((a)[r] - (a)[l]) -   \
                   v[i] * ((a)[down + x] - (a)[up + x])))
            ALONG(1, const int i = row + x, l = row + WRAP(x - 1), r = row + WRAP(x + 1);
                  const float a = TRANSPORT(u), b = TRANSPORT(v); new_u[i] = a, new_v[i] = b);
        }
        for (int sweep = 0; sweep < 10; sweep++) {
#pragma omp parallel for
            for (int y = 0; y < h; y++) {
                const int up = wrap(y - 1, h) * w, down = wrap(y + 1, h) * w;
                const float *row = p + y * w, *a = new_u + y * w, *b = new_v + y * w;
                float *f = source + y * w, *to = spare + y * w;
                if (sweep == 0)
                    ALONG(1, f[x] = a[WRAP(x + 1)] - a[x] + new_v[down + x] - b[x]);
                ALONG(1, to[x] = (row[WRAP(x - 1)] + row[WRAP(x + 1)] + p[up + x] + p[down + x] - f[x]) / 4);
            }
            float *swap = p;
            p = spare, spare = swap;
        }
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const float *row = p + y * w, *up = p + wrap(y - 1, h) * w;
            float *a = new_u + y * w, *b = new_v + y * w;
            ALONG(1, a[x] -= row[x] - row[WRAP(x - 1)], b[x] -= row[x] - up[x]);
        }
        u = new_u, v = new_v;
    }
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const float *a = u + y * w, *up = u + wrap(y - 1, h) * w, *b = v + y * w;
        ALONG(1, out[y * w + x] = b[x] - b[WRAP(x - 1)] - (a[x] - up[x]));
    }
}

INLINE double larger(double a, double b)
{
    return a > b ? a : b;
}

INLINE double half_slope(const double *a)
{
    const double left = a[0] - a[-1], right = a[1] - a[0];
    return 0.5 * (larger(0, left < right ? left : right) - larger(0, -larger(left, right)));
}

INLINE double fastest(const double *rho, const double *momentum, const double *energy, int n)
{
    double top = 0;
#pragma omp simd reduction(max : top)
    for (int i = 0; i < n; i++) {
        const double volume = 1 / rho[i], u = momentum[i] * volume;
        top = larger(top, fabs(u) + sqrt(1.4 * 0.4 * (energy[i] * volume - 0.5 * u * u)));
    }
    return top;
}

/* Steps w cells from `first`, in cache. It gives their new fastest wave. */
static double euler_piece(const double *q, double *next, double dt, int first, int w, int n)
{
    double rho[w + 4], u[w + 4], p[w + 4], flux[3][w + 1];
    const int start = first < 2 ? 2 - first : 0, end = min(w + 4, n + 2 - first);
#pragma omp simd
    for (int j = start; j < end; j++) {
        const int i = first + j - 2;
        rho[j] = q[i], u[j] = q[n + i] / q[i], p[j] = 0.4 * (q[2 * n + i] - 0.5 * q[n + i] * u[j]);
    }
    for (int j = 0; j < start; j++)
        rho[j] = rho[start], u[j] = u[start], p[j] = p[start];
    for (int j = end; j < w + 4; j++)
        rho[j] = rho[end - 1], u[j] = u[end - 1], p[j] = p[end - 1];
#pragma omp simd
    for (int j = 0; j <= w; j++) {
#define LEFT(a) ((a)[j + 1] + half_slope((a) + j + 1))
#define RIGHT(a) ((a)[j + 2] - half_slope((a) + j + 2))
        const double rl = LEFT(rho), ul = LEFT(u), pl = LEFT(p), rr = RIGHT(rho), ur = RIGHT(u),
                     pr = RIGHT(p);
        const double el = 2.5 * pl + 0.5 * rl * ul * ul, er = 2.5 * pr + 0.5 * rr * ur * ur;
        const double a = larger(fabs(ul) + sqrt(1.4 * pl / rl), fabs(ur) + sqrt(1.4 * pr / rr));
        flux[0][j] = 0.5 * (rl * ul + rr * ur - a * (rr - rl));
        flux[1][j] = 0.5 * (rl * ul * ul + pl + rr * ur * ur + pr - a * (rr * ur - rl * ul));
        flux[2][j] = 0.5 * (ul * (el + pl) + ur * (er + pr) - a * (er - el));
    }
    for (int k = 0; k < 3; k++)
        ALONG(0, next[k * n + first + x] = q[k * n + first + x] - dt * (flux[k][x + 1] - flux[k][x]));
    return fastest(next + first, next + n + first, next + 2 * n + first, w);
}

/* One pass a step, which also finds the next step's fastest wave. */
void euler_1d(const double *q, double *out, int n, int steps)
{
    enum { PIECE = 256 };
    double *spare = buffer(0, sizeof *out * 3 * n), speed = 0;
#pragma omp parallel for reduction(max : speed)
    for (int i = 0; i < n; i += PIECE)
        speed = larger(speed, fastest(q + i, q + n + i, q + 2 * n + i, min(PIECE, n - i)));
    for (int s = 0; s < steps; s++) {
        double *next = (steps - s) % 2 ? out : spare, dt = 0.4 / speed;
        speed = 0;
#pragma omp parallel for reduction(max : speed)
        for (int i = 0; i < n; i += PIECE)
            speed = larger(speed, euler_piece(q, next, dt, i, min(PIECE, n - i), n));
        q = next;
    }
}

/* A cell lives if its count, with its own state set in the lowest bit, is 3. */
void life(const uint8_t *grid, uint8_t *out, int h, int w, int steps)
{
    uint8_t *spare = buffer(0, sizeof *out * h * w);
    for (int s = 0; s < steps; s++) {
        uint8_t *next = (steps - s) % 2 ? out : spare;
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const uint8_t *a = grid + wrap(y - 1, h) * w, *b = grid + y * w, *c = grid + wrap(y + 1, h) * w;
            uint8_t *to = next + y * w;
            ALONG(1, const int l = WRAP(x - 1), r = WRAP(x + 1);
                  const uint8_t count = a[l] + a[x] + a[r] + b[l] + b[r] + c[l] + c[x] + c[r];
                  to[x] = (uint8_t)(count | b[x]) == 3);
        }
        grid = next;
    }
}

/* Rearranged to need one division. */
INLINE void diffusivity(const float *image, float *c, float q0, int y, int h, int w)
{
    const float *up = image + clamp(y - 1, h) * w, *row = image + y * w, *down = image + clamp(y + 1, h) * w;
    ALONG(1, const float here = row[x], n = up[x] - here, s = down[x] - here;
          const float l = row[CLAMP(x - 1)] - here, r = row[CLAMP(x + 1)] - here, bend = (n + s + l + r) / 4;
          const float top = (n * n + s * s + l * l + r * r) / 2 - bend * bend,
          bottom = (here + bend) * (here + bend);
          c[x] = least(q0 * (1 + q0) * bottom / (q0 * q0 * bottom + top), 1));
}

INLINE void add_moments(const float *row, int w, double *moments)
{
    float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum, squares)
    for (int x = 0; x < w; x++)
        sum += row[x], squares += row[x] * row[x];
    moments[0] += sum, moments[1] += squares;
}

/* One pass a step, with two rows of diffusivities in cache. It also takes the next step's moments. */
void srad(const uint8_t *picture, float lambda, float *out, int h, int w, int steps)
{
    float *spare = buffer(0, sizeof *out * h * w), *image = steps % 2 ? spare : out, table[256];
    double moments[2] = {0};
    for (int i = 0; i < 256; i++)
        table[i] = expf(i / 255.f);
#pragma omp parallel for reduction(+ : moments)
    for (int y = 0; y < h; y++) {
        ALONG(0, image[y * w + x] = table[picture[y * w + x]]);
        add_moments(image + y * w, w, moments);
    }
    for (int s = 0; s < steps; s++) {
        float *next = image == out ? spare : out;
        const float q0 = moments[1] * h * w / (moments[0] * moments[0]) - 1;
        moments[0] = moments[1] = 0;
#pragma omp parallel reduction(+ : moments)
        {
            const int top = band(0, h), end = band(1, h);
            float rows[2][w];
            diffusivity(image, rows[top % 2], q0, top, h, w);
            for (int y = top; y < end; y++) {
                const float *row = image + y * w, *up = y ? row - w : row, *down = y + 1 < h ? row + w : row;
                float *c = rows[y % 2], *below = rows[1 - y % 2], *to = next + y * w;
                diffusivity(image, below, q0, clamp(y + 1, h), h, w);
                ALONG(1, const int l = CLAMP(x - 1), r = CLAMP(x + 1); const float here = row[x];
                      const float flow = c[x] * (up[x] - here + (row[l] - here)) +
                                         below[x] * (down[x] - here) + c[r] * (row[r] - here);
                      to[x] = here + lambda / 4 * flow);
                add_moments(to, w, moments);
            }
        }
        image = next;
    }
}

/* Row y of `a` blurred by nine symmetric taps, which then divides or multiplies that row of `other`. */
INLINE void blur_row(const float *a, In taps, const float *other, bool divides, float *out, int y, int h,
                     int w)
{
    const float *rows[9], t0 = taps[4], t1 = taps[5], t2 = taps[6], t3 = taps[7], t4 = taps[8];
    float padded[w + 8], *p = padded + 4;
    for (int k = 0; k < 9; k++)
        rows[k] = y + k >= 4 && y + k - 4 < h ? a + (y + k - 4) * w : ZEROS;
    memset(padded, 0, 4 * sizeof *p), memset(p + w, 0, 4 * sizeof *p);
#define BLUR(AT)                                                                                             \
    (t0 * AT(0) + t1 * (AT(-1) + AT(1)) + t2 * (AT(-2) + AT(2)) + t3 * (AT(-3) + AT(3)) +                    \
     t4 * (AT(-4) + AT(4)))
#define DOWN(k) rows[4 + (k)][x]
#define ACROSS(k) p[x + (k)]
    ALONG(0, p[x] = BLUR(DOWN));
    ALONG(0, out[y * w + x] = divides ? other[y * w + x] / BLUR(ACROSS) : other[y * w + x] * BLUR(ACROSS));
}

/* Two passes an iteration, in place after the first. */
void richardson_lucy(const float *observed, In taps, float *out, int h, int w, int steps)
{
    float *ratio = buffer(0, sizeof *out * h * w);
    for (int s = 0; s < steps; s++) {
        const float *estimate = s ? out : observed;
#pragma omp parallel for
        for (int y = 0; y < h; y++)
            blur_row(estimate, taps, observed, true, ratio, y, h, w);
#pragma omp parallel for
        for (int y = 0; y < h; y++)
            blur_row(ratio, taps, estimate, false, out, y, h, w);
    }
}

/* One pass an iteration: a vector is normalised as the next product is made from it. */
void power_iteration(In64 values, Indices columns, const double *v, double *out, int n, int steps)
{
    double *spare = buffer(0, sizeof *out * n), scale = 1;
    for (int s = 0; s < steps; s++) {
        double *next = (steps - s) % 2 ? out : spare, squares = 0;
#pragma omp parallel for reduction(+ : squares)
        for (int i = 0; i < n; i++) {
            double sum = 0;
            for (int k = 0; k < 7; k++)
                sum += values[k * n + i] * v[columns[k * n + i]];
            next[i] = sum *= scale, squares += sum * sum;
        }
        v = next, scale = 1 / sqrt(squares);
    }
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        out[i] *= scale;
}

/* One pass an iteration: a batch of samples stays in cache between its scores and its gradient. */
void logistic_regression(In features, Bytes labels, float rate, float *weights, int n, int d, int steps)
{
    enum { BATCH = 64, MOST = 64 };
    memset(weights, 0, sizeof *weights * d);
    for (int s = 0; s < steps; s++) {
        double slope[MOST] = {0};
#pragma omp parallel for reduction(+ : slope)
        for (int first = 0; first < n; first += BATCH) {
            const int w = min(BATCH, n - first);
            const float *batch = features + first * d;
            float residual[BATCH], part[MOST];
            cblas_sgemv(CblasRowMajor, CblasNoTrans, w, d, 1, batch, d, weights, 1, 0, residual, 1);
            ALONG(0, residual[x] = 1 / (1 + expf(-residual[x])) - labels[first + x]);
            cblas_sgemv(CblasRowMajor, CblasTrans, w, d, 1, batch, d, residual, 1, 0, part, 1);
            for (int j = 0; j < d; j++)
                slope[j] += part[j];
        }
        for (int j = 0; j < d; j++)
            weights[j] -= rate * (slope[j] / n + 0.01 * weights[j]);
    }
}

/* Positions are held as three rows. Each kick is followed at once by both of the next two drifts. */
void n_body(In position, In start, In mass, float dt, float *velocity, int n, int steps)
{
    float *p = buffer(0, sizeof *p * 3 * n), *next = buffer(1, sizeof *p * 3 * n);
    for (int i = 0; i < 3 * n; i++)
        velocity[i] = start[i], p[i % 3 * n + i / 3] = position[i] + dt / 2 * start[i];
    for (int s = 0; s < steps; s++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            float ax = 0, ay = 0, az = 0, *v = velocity + 3 * i;
#pragma omp simd reduction(+ : ax, ay, az)
            for (int j = 0; j < n; j++) {
                const float dx = p[j] - p[i], dy = p[n + j] - p[n + i], dz = p[2 * n + j] - p[2 * n + i];
                const float inverse = 1 / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
                const float pull = mass[j] * inverse * inverse * inverse;
                ax += pull * dx, ay += pull * dy, az += pull * dz;
            }
            v[0] += dt * ax, v[1] += dt * ay, v[2] += dt * az;
            for (int k = 0; k < 3; k++)
                next[k * n + i] = p[k * n + i] + dt * v[k];
        }
        float *swap = p;
        p = next, next = swap;
    }
}

/* out = base + dt * (the heating of t) */
static void conduct(const double *base, In64 t, In64 k, double dt, double *out, int d, int h, int w)
{
#pragma omp parallel for collapse(2)
    for (int z = 0; z < d; z++)
        for (int y = 0; y < h; y++) {
            const int row = (z * h + y) * w, up = y ? row - w : row, down = y + 1 < h ? row + w : row;
            const int front = z ? row - h * w : row, back = z + 1 < d ? row + h * w : row;
#define FROM(j) ((k[j] + k[i]) * (t[j] - t[i]))
            ALONG(1, const int i = row + x;
                  out[i] = base[i] + dt / 2 *
                                         (FROM(row + CLAMP(x - 1)) + FROM(row + CLAMP(x + 1)) + FROM(up + x) +
                                          FROM(down + x) + FROM(front + x) + FROM(back + x)));
        }
}

/* One pass a stage, in place after the first step. */
void heat_3d(const double *t, In64 k, double dt, double *out, int d, int h, int w, int steps)
{
    double *middle = buffer(0, sizeof *out * d * h * w);
    for (int s = 0; s < steps; s++, t = out) {
        conduct(t, t, k, dt / 2, middle, d, h, w);
        conduct(t, middle, k, dt, out, d, h, w);
    }
}

/* The sum of two rows of a level, at twice their resolution. */
INLINE void expand_row(In up, In down, Out to, int m)
{
    for (int x = 0; x < m - 1; x++)
        to[2 * x] = 2 * (up[x] + down[x]), to[2 * x + 1] = up[x] + down[x] + (up[x + 1] + down[x + 1]);
    to[2 * m - 2] = to[2 * m - 1] = 2 * (up[m - 1] + down[m - 1]);
}

/* One pass down and one up. The finest level is read from `picture` and written to `bytes`; the others are
 * read from `fine` and written to `out`. */
static void enhance(const uint8_t *picture, uint8_t *bytes, const float *fine, float *out, int h, int w,
                    int levels)
{
    const int rows = (h + 1) / 2, m = (w + 1) / 2;
    float *coarse = buffer(2 * levels, sizeof *out * rows * m), *base = coarse;
#pragma omp parallel for
    for (int y = 0; y < rows; y++) {
        float padded[w + 4], *p = padded + 2;
        int at[5];
        for (int k = 0; k < 5; k++)
            at[k] = clamp(2 * y + k - 2, h) * w;
#define BINOMIAL(a)                                                                                          \
    ((a)[at[0] + x] + (a)[at[4] + x] + 4 * ((a)[at[1] + x] + (a)[at[3] + x]) + 6 * (a)[at[2] + x])
        if (picture)
            ALONG(0, p[x] = BINOMIAL(picture));
        else
            ALONG(0, p[x] = BINOMIAL(fine));
        p[-2] = p[-1] = p[0], p[w] = p[w + 1] = p[w - 1];
        for (int x = 0; x < m; x++)
            coarse[y * m + x] =
                (p[2 * x - 2] + p[2 * x + 2] + 4 * (p[2 * x - 1] + p[2 * x + 1]) + 6 * p[2 * x]) / 256;
    }
    if (levels > 1) {
        base = buffer(2 * levels + 1, sizeof *out * rows * m);
        enhance(NULL, NULL, coarse, base, rows, m, levels - 1);
    }
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const int up = y / 2 * m, down = clamp((y + 1) / 2, rows) * m, row = y * w;
        float smooth[2 * m], under[2 * m];
        expand_row(coarse + up, coarse + down, smooth, m), expand_row(base + up, base + down, under, m);
#define BOOSTED(a)                                                                                           \
    (under[x] / 4 + 64 * ((a)[row + x] - smooth[x] / 4) / (32 + fabsf((a)[row + x] - smooth[x] / 4)))
        if (picture) {
            const uint8_t *from = picture;
            uint8_t *to = bytes + row;
            ALONG(0, to[x] = clamp((int)(BOOSTED(from) + 0.5f), 256));
        } else if (fine)
            ALONG(0, out[row + x] = BOOSTED(fine));
    }
}

void pyramid(const uint8_t *picture, uint8_t *out, int h, int w, int levels)
{
    enhance(picture, out, NULL, NULL, h, w, levels);
}
