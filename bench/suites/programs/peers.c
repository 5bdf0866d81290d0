#include "../programs.h"

void jacobi_2d(const float *u, const float *q, float *out, int h, int w, int steps)
{
    float *spare = buffer(0, sizeof *out * h * w);
    for (int s = 0; s < steps; s++) {
        float *next = (steps - s) % 2 ? out : spare;
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const float *up = u + clamp(y - 1, h) * w, *row = u + y * w, *down = u + clamp(y + 1, h) * w,
                        *source = q + y * w;
            float *to = next + y * w;
            ALONG(1, to[x] = 0.25f * (row[CLAMP(x - 1)] + row[CLAMP(x + 1)] + up[x] + down[x] + source[x]));
        }
        u = next;
    }
}

/* Strips of rows keep nine planes in cache. From the third step on, the new level overwrites the oldest. */
void wave_3d(const float *u, const float *courant, float *out, int d, int h, int w, int steps)
{
    enum { STRIP = 16 };
    const float *previous = u;
    float *spare = buffer(0, sizeof *out * d * h * w);
    for (int s = 0; s < steps; s++) {
        float *next = (steps - s) % 2 ? out : spare;
#pragma omp parallel for collapse(2)
        for (int top = 0; top < h; top += STRIP)
            for (int z = 0; z < d; z++)
                for (int y = top; y < min(top + STRIP, h); y++) {
                    const int at = (z * h + y) * w;
                    const float *row = u + at, *old = previous + at, *c = courant + at, *near[5][4];
                    float *to = next + at, sum[w];
                    for (int r = 1; r <= 4; r++) {
                        near[r][0] = y >= r ? row - r * w : ZEROS,
                        near[r][1] = y + r < h ? row + r * w : ZEROS;
                        near[r][2] = z >= r ? row - r * h * w : ZEROS,
                        near[r][3] = z + r < d ? row + r * h * w : ZEROS;
                    }
                    float padded[w + 8], *p = padded + 4;
                    memset(padded, 0, 4 * sizeof *p), memcpy(p, row, w * sizeof *p),
                        memset(p + w, 0, 4 * sizeof *p);
#define RING(r) (p[x - (r)] + p[x + (r)] + (near[r][0][x] + near[r][1][x]) + (near[r][2][x] + near[r][3][x]))
                    ALONG(0, sum[x] = -205.f / 24 * p[x] + 8.f / 5 * RING(1) - 1.f / 5 * RING(2));
                    ALONG(0, to[x] = 2 * p[x] - old[x] +
                                     c[x] * (sum[x] + 8.f / 315 * RING(3) - 1.f / 560 * RING(4)));
                }
        previous = u, u = next;
    }
}

static void fdtd_ey(const float *ey, const float *hz, float *to, float signal, int y, int w)
{
    if (y == 0)
        ALONG(0, to[x] = signal);
    else
        ALONG(0, to[y * w + x] = ey[y * w + x] - 0.5f * (hz[y * w + x] - hz[(y - 1) * w + x]));
}

/* One pass a step, in place after the first. A band's first row of ey is made before its neighbour changes
 * hz. */
void fdtd_2d(const float *ex, const float *ey, const float *hz, const float *signal, float *out, int h, int w,
             int steps)
{
    float *new_ex = buffer(0, sizeof *out * h * w), *new_ey = buffer(1, sizeof *out * h * w);
    for (int t = 0; t < steps; t++) {
#pragma omp parallel
        {
            const int top = band(0, h), end = band(1, h);
            fdtd_ey(ey, hz, new_ey, signal[t], top, w);
#pragma omp barrier
            for (int y = top; y < end; y++) {
                const float *old = ex + y * w, *row = hz + y * w, *here = new_ey + y * w,
                            *below = y + 1 < h ? here + w : ZEROS;
                float *e = new_ex + y * w, *to = out + y * w;
                if (y + 1 < end)
                    fdtd_ey(ey, hz, new_ey, signal[t], y + 1, w);
                ALONG(1, e[x] = old[x] - 0.5f * (row[x] - row[CLAMP(x - 1)]));
                ALONG(1, to[x] = row[x] - 0.7f * (OR_ZERO(e, x + 1) - e[x] + below[x] - here[x]));
            }
        }
        ex = new_ex, ey = new_ey, hz = out;
    }
}

/* A row's moments stay in cache while each direction is collided and pushed to its neighbour. */
void lattice_boltzmann(const float *f, const bool *solid, float omega, float *out, int h, int w, int steps)
{
    static const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    static const int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
    const int n = h * w;
    float *spare = buffer(0, sizeof *out * 9 * n);
    for (int s = 0; s < steps; s++) {
        float *next = (steps - s) % 2 ? out : spare;
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const float *g = f + y * w;
            const uint8_t *wall = (const uint8_t *)solid + y * w;
            float rho[w], ux[w], uy[w], rest[w], bounce[w];
            ALONG(0, bounce[x] = wall[x]);
            ALONG(0, const float *c = g + x;
                  float east = c[n] + c[5 * n] + c[8 * n], west = c[3 * n] + c[6 * n] + c[7 * n];
                  float north = c[2 * n] + c[5 * n] + c[6 * n], south = c[4 * n] + c[7 * n] + c[8 * n];
                  rho[x] = c[0] + c[2 * n] + c[4 * n] + east + west;
                  ux[x] = (east - west) / rho[x], uy[x] = (north - south) / rho[x];
                  rest[x] = 1 - 1.5f * (ux[x] * ux[x] + uy[x] * uy[x]));
            for (int i = 0; i < 9; i++) {
                const int cx = CX[i], cy = CY[i];
                const float weight = i == 0  ? 4.f / 9
                                     : i < 5 ? 1.f / 9
                                             : 1.f / 36,
                            *own = g + i * n, *back = g + OPPOSITE[i] * n;
                float *to = next + i * n + wrap(y + cy, h) * w;
                ALONG(1, float along = cx * ux[x] + cy * uy[x];
                      float fluid =
                          own[x] +
                          omega * (weight * rho[x] * (rest[x] + along * (3 + 4.5f * along)) - own[x]);
                      to[WRAP(x + cx)] = bounce[x] * back[x] + (1 - bounce[x]) * fluid);
            }
        }
        f = next;
    }
}

/* Three passes: luminance; both gradients; and the products, their sums and the response. */
void harris(const uint8_t *rgb, float *out, int h, int w)
{
    const int n = h * w;
    float *grey = out, *gx = buffer(0, sizeof *out * n), *gy = buffer(1, sizeof *out * n);
#pragma omp parallel for simd
    for (int i = 0; i < n; i++)
        grey[i] = (0.299f * rgb[i] + 0.587f * rgb[n + i] + 0.114f * rgb[2 * n + i]) * (1.f / 255);
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const float *a = grey + clamp(y - 1, h) * w, *b = grey + y * w, *c = grey + clamp(y + 1, h) * w;
        float *to_x = gx + y * w, *to_y = gy + y * w;
        ALONG(1, const int l = CLAMP(x - 1), r = CLAMP(x + 1);
              to_x[x] = (a[r] - a[l] + 2 * (b[r] - b[l]) + c[r] - c[l]) / 8;
              to_y[x] = (c[l] - a[l] + 2 * (c[x] - a[x]) + c[r] - a[r]) / 8);
    }
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const int up = clamp(y - 1, h) * w, row = y * w, down = clamp(y + 1, h) * w;
        float xx[w], yy[w], xy[w], *to = out + row;
#define COLUMN(a, b) ((a)[up + x] * (b)[up + x] + (a)[row + x] * (b)[row + x] + (a)[down + x] * (b)[down + x])
#define ACROSS(a) ((a)[CLAMP(x - 1)] + (a)[x] + (a)[CLAMP(x + 1)])
        ALONG(0, xx[x] = COLUMN(gx, gx), yy[x] = COLUMN(gy, gy), xy[x] = COLUMN(gx, gy));
        ALONG(1, float a = ACROSS(xx), b = ACROSS(yy), c = ACROSS(xy);
              to[x] = a * b - c * c - 0.04f * (a + b) * (a + b));
    }
}

static double dot(const double *a, const double *b, int n)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Three passes an iteration, in place. */
void cg(const double *b, double *u, int h, int w, int steps)
{
    const int n = h * w;
    double *r = buffer(0, sizeof *u * n), *p = buffer(1, sizeof *u * n), *q = buffer(2, sizeof *u * n),
           rr = 0;
#pragma omp parallel for simd reduction(+ : rr)
    for (int i = 0; i < n; i++)
        u[i] = 0, r[i] = p[i] = b[i], rr += b[i] * b[i];
    for (int s = 0; s < steps; s++) {
        double pq = 0, next = 0;
#pragma omp parallel for reduction(+ : pq)
        for (int y = 0; y < h; y++) {
            const double *row = p + y * w, *up = y ? row - w : ZEROS_64,
                         *down = y + 1 < h ? row + w : ZEROS_64;
            double *to = q + y * w;
            ALONG(1, to[x] = 4 * row[x] - OR_ZERO(row, x - 1) - OR_ZERO(row, x + 1) - up[x] - down[x]);
            pq += dot(row, to, w);
        }
        const double alpha = rr / pq;
#pragma omp parallel for simd reduction(+ : next)
        for (int i = 0; i < n; i++)
            r[i] -= alpha * q[i], next += r[i] * r[i];
        const double beta = next / rr;
#pragma omp parallel for simd
        for (int i = 0; i < n; i++)
            u[i] += alpha * p[i], p[i] = r[i] + beta * p[i];
        rr = next;
    }
}

/* One pass a layer, in place after the first. */
void softmax_norm(const float *a, const float *gain, const float *bias, float weight, float *out, int h,
                  int w, int layers)
{
    for (int layer = 0; layer < layers; layer++, a = out, gain += w, bias += w) {
#pragma omp parallel for
        for (int y = 0; y < h; y++) {
            const float *row = a + y * w;
            float e[w], *to = out + y * w, top = row[0], total = 0, sum = 0, squares = 0;
#pragma omp simd reduction(max : top)
            for (int x = 0; x < w; x++)
                top = row[x] > top ? row[x] : top;
#pragma omp simd reduction(+ : total)
            for (int x = 0; x < w; x++)
                total += e[x] = expf(row[x] - top);
#pragma omp simd reduction(+ : sum)
            for (int x = 0; x < w; x++)
                sum += e[x] = row[x] + weight / total * e[x];
            const float mean = sum / w;
#pragma omp simd reduction(+ : squares)
            for (int x = 0; x < w; x++)
                squares += (e[x] - mean) * (e[x] - mean);
            const float factor = 1 / sqrtf(squares / w + 1e-5f);
            ALONG(0, to[x] = (e[x] - mean) * factor * gain[x] + bias[x]);
        }
    }
}

/* One pass an iteration. A batch of points is transposed, so that the search vectorises across them. */
void k_means(const float *points, const float *start, float *centres, int n, int steps)
{
    enum { K = 16, D = 8, BATCH = 128 }; /* n is a multiple of BATCH */
    memcpy(centres, start, sizeof(float[K][D]));
    for (int s = 0; s < steps; s++) {
        double sums[K * D] = {0};
        int counts[K] = {0};
#pragma omp parallel for reduction(+ : sums, counts)
        for (int first = 0; first < n; first += BATCH) {
            const float *batch = points + first * D;
            float across[D][BATCH], least[BATCH];
            int best[BATCH];
            for (int j = 0; j < BATCH; j++) {
                least[j] = 1e30f, best[j] = 0;
                for (int i = 0; i < D; i++)
                    across[i][j] = batch[j * D + i];
            }
            for (int c = 0; c < K; c++)
#pragma omp simd
                for (int j = 0; j < BATCH; j++) {
                    float distance = 0;
#pragma GCC unroll 8
                    for (int i = 0; i < D; i++)
                        distance += (across[i][j] - centres[c * D + i]) * (across[i][j] - centres[c * D + i]);
                    best[j] += (c - best[j]) & -(distance < least[j]);
                    least[j] = distance < least[j] ? distance : least[j];
                }
            for (int j = 0; j < BATCH; j++) {
                counts[best[j]]++;
#pragma omp simd
                for (int i = 0; i < D; i++)
                    sums[best[j] * D + i] += batch[j * D + i];
            }
        }
        for (int c = 0; c < K; c++)
            for (int i = 0; i < D && counts[c]; i++)
                centres[c * D + i] = sums[c * D + i] / counts[c];
    }
}

/* Row y of keep * u + share * (the defect). */
INLINE void relax(const double *u, const double *f, double *to, double keep, double share, int y, int w)
{
    const double *row = u + y * w, *up = y ? row - w : ZEROS_64, *down = y + 1 < w ? row + w : ZEROS_64,
                 *source = f + y * w;
    ALONG(1, double defect =
                 source[x] + OR_ZERO(row, x - 1) + OR_ZERO(row, x + 1) + up[x] + down[x] - 4 * row[x];
          to[x] = keep ? row[x] + share * defect : defect);
}

/* A NULL u is all zeros. */
static void smooth(const double *u, const double *f, double *to, int w)
{
#pragma omp parallel for if (w > 200)
    for (int y = 0; y < w; y++)
        if (u)
            relax(u, f, to + y * w, 1, 0.2, y, w);
        else
            ALONG(0, to[y * w + x] = 0.2 * f[y * w + x]);
}

/* The residual is restricted as it is made, and the correction is added in place. */
static void v_cycle(double *u, bool from_zero, const double *f, int n, int level)
{
    const int m = n / 2;
    double *spare = buffer(3 * level, sizeof *u * n * n);
    smooth(from_zero ? NULL : u, f, spare, n), smooth(spare, f, u, n);
    if (n > 1) {
        double *coarse = buffer(3 * level + 1, sizeof *u * m * m),
               *e = buffer(3 * level + 2, sizeof *u * m * m);
#pragma omp parallel if (n > 200)
        {
            double rows[3][n], *a = rows[0], *b = rows[1], *c = rows[2], *swap;
            relax(u, f, a, 0, 1, 2 * band(0, m), n);
            for (int y = band(0, m), end = band(1, m); y < end; y++, swap = a, a = c, c = swap) {
                relax(u, f, b, 0, 1, 2 * y + 1, n), relax(u, f, c, 0, 1, 2 * y + 2, n);
                for (int x = 0; x < n; x++)
                    b[x] += 0.5 * (a[x] + c[x]);
                for (int x = 0; x < m; x++)
                    coarse[y * m + x] = b[2 * x + 1] + 0.5 * (b[2 * x] + b[2 * x + 2]);
            }
        }
        v_cycle(e, true, coarse, m, level + 1);
#pragma omp parallel for if (n > 200)
        for (int y = 0; y < n; y++) {
            const double *up = y ? e + (y - 1) / 2 * m : ZEROS_64,
                         *down = y / 2 < m ? e + y / 2 * m : ZEROS_64;
            double mean[m + 1], *to = u + y * n;
            mean[0] = 0;
            for (int x = 0; x < m; x++)
                mean[x + 1] = 0.5 * (up[x] + down[x]);
            for (int x = 0; x < m; x++)
                to[2 * x] += 0.5 * (mean[x] + mean[x + 1]), to[2 * x + 1] += mean[x + 1];
            to[n - 1] += 0.5 * mean[m];
        }
    }
    smooth(u, f, spare, n), smooth(spare, f, u, n);
}

void multigrid(const double *f, double *u, int n, int cycles)
{
    for (int c = 0; c < cycles; c++)
        v_cycle(u, c == 0, f, n, 0);
}

typedef struct {
    float a, b, c;
} State;
INLINE State slope(State s, float rho)
{
    return (State){10 * (s.b - s.a), s.a * (rho - s.c) - s.b, s.a * s.b - 8.f / 3 * s.c};
}
INLINE State advance(State s, State k, float dt)
{
    return (State){s.a + dt * k.a, s.b + dt * k.b, s.c + dt * k.c};
}
INLINE void rk4_step(float *a, float *b, float *c, float rho, float dt)
{
    State s = {*a, *b, *c}, k1 = slope(s, rho), k2 = slope(advance(s, k1, dt / 2), rho);
    State k3 = slope(advance(s, k2, dt / 2), rho), k4 = slope(advance(s, k3, dt), rho);
    s = advance(s, advance(advance(advance(k1, k2, 2), k3, 2), k4, 1), dt / 6);
    *a = s.a, *b = s.b, *c = s.c;
}

/* Members are independent, so a batch of them takes all its steps in cache. */
void rk4(const State *state, const float *rho, float dt, State *out, int n, int steps)
{
#pragma omp parallel for
    for (int first = 0; first < n; first += 256) {
        const int w = min(256, n - first);
        float a[256], b[256], c[256];
        for (int x = 0; x < w; x++)
            a[x] = state[first + x].a, b[x] = state[first + x].b, c[x] = state[first + x].c;
        for (int s = 0; s < steps; s++)
            ALONG(0, rk4_step(a + x, b + x, c + x, rho[first + x], dt));
        for (int x = 0; x < w; x++)
            out[first + x] = (State){a[x], b[x], c[x]};
    }
}
