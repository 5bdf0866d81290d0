#include "../peers.h"

void syr2k(In64 a, In64 b, In64 c, double alpha, double beta, Out64 out, int n, int m)
{
#pragma omp parallel for schedule(dynamic, 4)
    for (int i = 0; i < n; i++) {
        memcpy(out + i * n, c + i * n, n * sizeof *c);
        for (int j = 0; j <= i; j++) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < m; k++)
                sum += a[i * m + k] * b[j * m + k] + b[i * m + k] * a[j * m + k];
            out[i * n + j] = alpha * sum + beta * c[i * n + j];
        }
    }
}

void syr2k_blas(In64 a, In64 b, In64 c, double alpha, double beta, Out64 out, int n, int m)
{
    memcpy(out, c, n * n * sizeof *c);
    cblas_dsyr2k(CblasRowMajor, CblasLower, CblasNoTrans, n, m, alpha, a, m, b, m, beta, out, n);
}

void gradient(In design, In residuals, Out out, int n, int d)
{
    memset(out, 0, d * sizeof *out);
#pragma omp parallel for reduction(+ : out[:d])
    for (int i = 0; i < n; i++)
#pragma omp simd
        for (int x = 0; x < d; x++)
            out[x] += design[i * d + x] * residuals[i];
    for (int x = 0; x < d; x++)
        out[x] *= 2.0f / n;
}

void gradient_blas(In design, In residuals, Out out, int n, int d)
{
    cblas_sgemv(CblasRowMajor, CblasTrans, n, d, 2.0f / n, design, d, residuals, 1, 0, out, 1);
}

static inline float ring(In p, long r, long w, long plane)
{
    return p[-r] + p[r] + p[-r * w] + p[r * w] + p[-r * plane] + p[r * plane];
}

void acoustic_wave(In now, In before, In courant2, Out out, int d, int h, int w)
{
    int plane = h * w;
#pragma omp parallel for collapse(2)
    for (int z = 0; z < d; z++)
        for (int y = 0; y < h; y++) {
            long first = (z * h + y) * w;
            if (z < 4 || y < 4 || z >= d - 4 || y >= h - 4) {
                memset(out + first, 0, w * sizeof *out);
                continue;
            }
            for (int x = 0; x < 4; x++)
                out[first + x] = out[first + w - 1 - x] = 0;
#pragma omp simd
            for (long i = first + 4; i < first + w - 4; i++) {
                const float *p = now + i;
                float laplacian = -205.0f / 24 * *p + 1.6f * ring(p, 1, w, plane) -
                                  0.2f * ring(p, 2, w, plane) + 8.0f / 315 * ring(p, 3, w, plane) -
                                  1.0f / 560 * ring(p, 4, w, plane);
                out[i] = 2 * *p - before[i] + courant2[i] * laplacian;
            }
        }
}

/* Neighbouring windows share the sums of their columns. */
void disparity(Bytes left, Bytes right, Out out, int h, int w, int shifts)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        int16_t column[w + 4], lowest[w], best[w];
        memset(column, 0, sizeof column);
        memset(lowest, 0x7f, sizeof lowest);
        memset(best, 0, sizeof best);
        for (int shift = 0; shift < shifts; shift++) {
#pragma omp simd
            for (int x = 0; x < w + 4; x++) {
                int16_t sum = 0;
                for (int i = y; i < y + 5; i++)
                    sum += abs(left[i * (w + 4) + x] - right[i * (w + 3 + shifts) + x + shift]);
                column[x] = sum;
            }
#pragma omp simd
            for (int x = 0; x < w; x++) {
                int16_t cost = column[x] + column[x + 1] + column[x + 2] + column[x + 3] + column[x + 4];
                best[x] = cost < lowest[x] ? shift : best[x];
                lowest[x] = cost < lowest[x] ? cost : lowest[x];
            }
        }
        for (int x = 0; x < w; x++)
            out[y * w + x] = best[x];
    }
}

static inline float nearest_image(float d, float box)
{
    return least(fabsf(d), box - fabsf(d));
}

/* A row's shells come first, so that their loop vectorises. The bins past the last are dropped. */
void pair_distances(In position, float box, Out out, int n, int bins)
{
    int counts[2 * bins];
    memset(counts, 0, sizeof counts);
    float scale = 2 * bins / box;
#pragma omp parallel for schedule(dynamic, 16) reduction(+ : counts[:2 * bins])
    for (int i = 0; i < n; i++) {
        int shells[n];
        float x = position[3 * i], y = position[3 * i + 1], z = position[3 * i + 2];
#pragma omp simd
        for (long j = 0; j < i; j++) {
            float dx = nearest_image(x - position[3 * j], box),
                  dy = nearest_image(y - position[3 * j + 1], box),
                  dz = nearest_image(z - position[3 * j + 2], box);
            shells[j] = sqrtf(dx * dx + dy * dy + dz * dz) * scale;
        }
        for (int j = 0; j < i; j++)
            counts[shells[j]]++;
    }
    for (int i = 0; i < bins; i++)
        out[i] = counts[i];
}

void cluster_sums(In points, Indices labels, Out out, int n, int k, int d)
{
    memset(out, 0, k * d * sizeof *out);
#pragma omp parallel for reduction(+ : out[:k * d])
    for (int i = 0; i < n; i++) {
        float *to = out + labels[i] * d;
#pragma omp simd
        for (int f = 0; f < d; f++)
            to[f] += points[i * d + f];
    }
}

/* A block's scores come first, so that the logarithms are one long loop. */
void logistic_loss(In features, Bytes labels, In weights, Out out, int n, int d)
{
    enum { BLOCK = 256 };
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int first = 0; first < n; first += BLOCK) {
        int count = min(BLOCK, n - first);
        float margin[BLOCK], sum = 0;
        for (int i = 0; i < count; i++) {
            float score = 0;
            for (int j = 0; j < d; j++)
                score += features[(first + i) * d + j] * weights[j];
            margin[i] = score * (1 - 2 * labels[first + i]);
        }
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < count; i++)
            sum += logf(1 + expf(margin[i]));
        total += sum;
    }
    *out = total;
}

void bounding_box(In centres, In radii, Out lower, Out upper, int n)
{
    float x0 = 1e30f, y0 = x0, z0 = x0, x1 = -x0, y1 = x1, z1 = x1;
#pragma omp parallel for reduction(min : x0, y0, z0) reduction(max : x1, y1, z1)
    for (long i = 0; i < n; i++) {
        float x = centres[3 * i], y = centres[3 * i + 1], z = centres[3 * i + 2], r = radii[i];
        x0 = least(x0, x - r), y0 = least(y0, y - r), z0 = least(z0, z - r);
        x1 = most(x1, x + r), y1 = most(y1, y + r), z1 = most(z1, z + r);
    }
    lower[0] = x0, lower[1] = y0, lower[2] = z0;
    upper[0] = x1, upper[1] = y1, upper[2] = z1;
}

static inline float diffusivity(float here, float north, float south, float west, float east, float q0)
{
    north -= here, south -= here, west -= here, east -= here;
    float inverse = 1 / here, laplacian = (north + south + west + east) * inverse,
          mean = 1 + 0.25f * laplacian;
    float gradient2 = (north * north + south * south + west * west + east * east) * inverse * inverse;
    float q = (0.5f * gradient2 - laplacian * laplacian / 16) / (mean * mean);
    return least(most(1 / (1 + (q - q0) / (q0 * (1 + q0))), 0), 1);
}

void speckle(In image, float q0, Out out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const float *up = image + clamp(y - 1, h) * w, *row = image + y * w,
                    *down = image + clamp(y + 1, h) * w;
        float *to = out + y * w;
        to[0] = diffusivity(row[0], up[0], down[0], row[0], row[1], q0);
#pragma omp simd
        for (int x = 1; x < w - 1; x++)
            to[x] = diffusivity(row[x], up[x], down[x], row[x - 1], row[x + 1], q0);
        to[w - 1] = diffusivity(row[w - 1], up[w - 1], down[w - 1], row[w - 2], row[w - 1], q0);
    }
}

void doitgen(In a, In basis, Out out, int r, int q, int p)
{
#pragma omp parallel for
    for (int row = 0; row < r * q; row++) {
        float *to = out + row * p;
        memset(to, 0, p * sizeof *to);
        for (int s = 0; s < p; s++)
#pragma omp simd
            for (int x = 0; x < p; x++)
                to[x] += a[row * p + s] * basis[s * p + x];
    }
}

void doitgen_blas(In a, In basis, Out out, int r, int q, int p)
{
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, r * q, p, p, 1, a, p, basis, p, 0, out, p);
}

/* One pass along the row for each pixel of the disc. */
void dilate(Bytes image, Out out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        uint8_t brightest[w];
        memset(brightest, 0, sizeof brightest);
        for (int from = clamp(y - 3, h); from <= clamp(y + 3, h); from++)
            for (int dx = -3; dx <= 3; dx++) {
                if (dx * dx + (from - y) * (from - y) > 9)
                    continue;
                const uint8_t *row = image + from * w;
                int first = clamp(-dx, w), end = min(w, w - dx);
#pragma omp simd
                for (int x = first; x < end; x++)
                    brightest[x] = row[x + dx] > brightest[x] ? row[x + dx] : brightest[x];
            }
        for (int x = 0; x < w; x++)
            out[y * w + x] = brightest[x];
    }
}

static inline float unit(float value)
{
    return least(most(value * (1.0f / 255), 0), 1);
}

/* The colour is widened first, so that the loop along the row vectorises. */
void yuv_to_rgb(Bytes luma, Bytes blue, Bytes red, Out out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        uint8_t us[w], vs[w];
        memset(us, 0, sizeof us);
        memset(vs, 0, sizeof vs);
        int first = y / 2 * (w / 2);
        for (long x = 0; x < w / 2; x++)
            us[2 * x] = us[2 * x + 1] = blue[first + x], vs[2 * x] = vs[2 * x + 1] = red[first + x];
        float *to = out + 3 * y * w;
#pragma omp simd
        for (long x = 0; x < w; x++) {
            float l = 1.164f * (luma[y * w + x] - 16), u = us[x] - 128, v = vs[x] - 128;
            to[3 * x] = unit(l + 1.596f * v), to[3 * x + 1] = unit(l - 0.392f * u - 0.813f * v);
            to[3 * x + 2] = unit(l + 2.017f * u);
        }
    }
}

void bond_price(In64 coupon, Indices payments, In64 spread, In64 curve, Out64 out, int n, int longest)
{
    (void)longest;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int count = payments[i];
        double annuity = 0, last = exp(-0.5 * count * (curve[count - 1] + spread[i]));
        for (int k = 1; k < count; k++)
            annuity += exp(-0.5 * k * (curve[k - 1] + spread[i]));
        out[i] = 0.5 * coupon[i] * (annuity + last) + 100 * last;
    }
}

void pagerank(Indices starts, Indices sources, In rank, Indices degree, float damping, Out out, int n)
{
#pragma omp parallel for schedule(dynamic, 1024)
    for (int page = 0; page < n; page++) {
        float sum = 0;
        for (int link = starts[page]; link < starts[page + 1]; link++)
            sum += rank[sources[link]] / degree[sources[link]];
        out[page] = (1 - damping) / n + damping * sum;
    }
}

/* A vortex adds 0 to itself, so it needs no test. */
void vortex_blobs(In x, In y, In strength, float core, Out out, int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float u = 0, v = 0;
#pragma omp simd reduction(+ : u, v)
        for (int j = 0; j < n; j++) {
            float dx = x[i] - x[j], dy = y[i] - y[j],
                  factor = strength[j] / (dx * dx + dy * dy + core * core);
            u -= factor * dy, v += factor * dx;
        }
        out[2 * i] = u / (2 * M_PI), out[2 * i + 1] = v / (2 * M_PI);
    }
}

/* The cell is i, and its neighbours are w, e, s and n. */
static inline void flow(In h, In hu, In hv, float half, Out depth, Out mx, Out my, long i, long w, long e,
                        long s, long n)
{
    float uw = hu[w] / h[w], ue = hu[e] / h[e], vs = hv[s] / h[s], vn = hv[n] / h[n];
    depth[i] = 0.25f * (h[w] + h[e] + h[s] + h[n]) - half * (hu[e] - hu[w] + hv[n] - hv[s]);
    mx[i] = 0.25f * (hu[w] + hu[e] + hu[s] + hu[n]) -
            half * (hu[e] * ue - hu[w] * uw + 4.905f * (h[e] * h[e] - h[w] * h[w]) + hu[n] * vn - hu[s] * vs);
    my[i] = 0.25f * (hv[w] + hv[e] + hv[s] + hv[n]) -
            half * (hv[e] * ue - hv[w] * uw + 4.905f * (h[n] * h[n] - h[s] * h[s]) + hv[n] * vn - hv[s] * vs);
}

void shallow_water(In height, In hu, In hv, float ratio, Out depth, Out mx, Out my, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        long row = y * w, south = (y + h - 1) % h * w, north = (y + 1) % h * w;
#pragma omp simd
        for (long x = 1; x < w - 1; x++)
            flow(height, hu, hv, ratio / 2, depth, mx, my, row + x, row + x - 1, row + x + 1, south + x,
                 north + x);
        for (int x = 0; x < w; x += w - 1)
            flow(height, hu, hv, ratio / 2, depth, mx, my, row + x, row + (x + w - 1) % w, row + (x + 1) % w,
                 south + x, north + x);
    }
}

void kernel_density(In grid, In samples, float bandwidth, Out out, int m, int n)
{
    float scale = -0.5f / (bandwidth * bandwidth);
#pragma omp parallel for
    for (int x = 0; x < m; x++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < n; i++)
            sum += expf(scale * (grid[x] - samples[i]) * (grid[x] - samples[i]));
        out[x] = sum / (n * bandwidth * sqrt(2 * M_PI));
    }
}

/* Two loops, because gcc would merge a sine and a cosine into sincos, which it cannot vectorise. */
void mri_q(In voxels, In k, In magnitude, Out out, int n, int m)
{
    const float turn = 2 * M_PI;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float x = voxels[3 * i], y = voxels[3 * i + 1], z = voxels[3 * i + 2], phase[m], real = 0,
              imaginary = 0;
#pragma omp simd reduction(+ : real)
        for (long j = 0; j < m; j++) {
            phase[j] = turn * (k[3 * j] * x + k[3 * j + 1] * y + k[3 * j + 2] * z);
            real += magnitude[j] * cosf(phase[j]);
        }
#pragma omp simd reduction(+ : imaginary)
        for (int j = 0; j < m; j++)
            imaginary += magnitude[j] * sinf(phase[j]);
        out[2 * i] = real, out[2 * i + 1] = imaginary;
    }
}

/* A block of points steps together, so that the loop over them vectorises. */
void chebyshev(In64 points, In64 coefficients, Out64 out, int n, int terms)
{
    enum { BLOCK = 64 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int count = min(BLOCK, n - first);
        double b1[BLOCK] = {0}, b2[BLOCK] = {0};
        for (int k = terms - 1; k > 0; k--)
            for (int i = 0; i < count; i++) {
                double b = coefficients[k] - b2[i] + 2 * points[first + i] * b1[i];
                b2[i] = b1[i], b1[i] = b;
            }
        for (int i = 0; i < count; i++)
            out[first + i] = coefficients[0] + points[first + i] * b1[i] - b2[i];
    }
}

static inline float blend(float a, float b, float t)
{
    return a + t * (b - a);
}

static inline float face(In p, int side, float fx, float fy)
{
    return blend(blend(p[0], p[1], fx), blend(p[side], p[side + 1], fx), fy);
}

void trilinear(In field, In position, Out out, int n, int side)
{
#pragma omp parallel for
    for (long at = 0; at < n; at++) {
        const float *p = position + 3 * at;
        int i = p[0], j = p[1], k = p[2];
        const float *corner = field + (k * side + j) * side + i;
        out[at] = blend(face(corner, side, p[0] - i, p[1] - j),
                        face(corner + side * side, side, p[0] - i, p[1] - j), p[2] - k);
    }
}

void elimination(In64 a, Out64 out, int n, int k)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int kept = i <= k ? n : k;
        double factor = a[i * n + k] / a[k * n + k];
        memcpy(out + i * n, a + i * n, kept * sizeof *a);
#pragma omp simd
        for (int j = kept; j < n; j++)
            out[i * n + j] = a[i * n + j] - factor * a[k * n + j];
    }
}

void elimination_blas(In64 a, Out64 out, int n, int k)
{
    const double *pivot = a + k * n + k;
    memcpy(out, a, n * n * sizeof *a);
    cblas_dger(CblasRowMajor, n - k - 1, n - k, -1 / *pivot, pivot + n, n, pivot, 1, out + (k + 1) * n + k,
               n);
}

/* The sums slide along the series. They are doubles, so that they do not drift. */
void rolling_volatility(In returns, Out out, int assets, int days, int window)
{
    double share = 1.0 / window, scale = 252.0 / (window - 1);
#pragma omp parallel for
    for (int y = 0; y < assets; y++) {
        const float *series = returns + y * (days + window - 1);
        float *to = out + y * days;
        double sum = 0, squares = 0;
        for (int day = 0; day < window - 1; day++)
            sum += series[day], squares += (double)series[day] * series[day];
        double leaving = 0;
        for (int x = 0; x < days; x++) {
            double entering = series[x + window - 1];
            sum += entering - leaving, squares += entering * entering - leaving * leaving;
            to[x] = scale * (squares - sum * sum * share), leaving = series[x];
        }
        for (int x = 0; x < days; x++)
            to[x] = sqrtf(to[x]);
    }
}

static inline float weno_weight(float ideal, float curve, float slope)
{
    float rough = 1e-6f + 13.0f / 12 * curve * curve + 0.25f * slope * slope;
    return ideal / (rough * rough);
}

void weno(In u, Out out, int n)
{
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float a = u[i], b = u[i + 1], c = u[i + 2], d = u[i + 3], e = u[i + 4];
        float w0 = weno_weight(0.1f, a - 2 * b + c, a - 4 * b + 3 * c),
              w1 = weno_weight(0.6f, b - 2 * c + d, b - d);
        float w2 = weno_weight(0.3f, c - 2 * d + e, 3 * c - 4 * d + e);
        out[i] = (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
                 (6 * (w0 + w1 + w2));
    }
}

/* A block of orbits steps together until all have converged. The cosine is written as a sine, because gcc
 * cannot vectorise sincos. */
void kepler(In64 mean_anomaly, In64 eccentricity, Out64 out, int n)
{
    enum { BLOCK = 16 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int count = min(BLOCK, n - first);
        const double *m = mean_anomaly + first, *e = eccentricity + first;
        double *anomaly = out + first;
#pragma omp simd
        for (int i = 0; i < count; i++)
            anomaly[i] = m[i] + e[i] * sin(m[i]);
        for (int pass = 0; pass < 30; pass++) {
            double moved = 0;
#pragma omp simd reduction(+ : moved)
            for (int i = 0; i < count; i++) {
                double step =
                    (anomaly[i] - e[i] * sin(anomaly[i]) - m[i]) / (1 - e[i] * sin(M_PI_2 - anomaly[i]));
                anomaly[i] -= step, moved += fabs(step);
            }
            if (moved < 1e-10)
                break;
        }
    }
}

/* In strips, so that each line of the cache is used whole. */
void swap_axes(In volume, Out out, int a, int b, int c)
{
    enum { STRIP = 32 };
#pragma omp parallel for
    for (int y = 0; y < b; y++)
        for (int first = 0; first < a; first += STRIP)
            for (int z = 0; z < c; z++)
                for (int x = first; x < min(first + STRIP, a); x++)
                    out[(z * b + y) * a + x] = volume[(x * b + y) * c + z];
}

void swap_axes_blas(In volume, Out out, int a, int b, int c)
{
#pragma omp parallel for
    for (int y = 0; y < b; y++)
        cblas_somatcopy(CblasRowMajor, CblasTrans, a, c, 1, volume + y * c, b * c, out + y * a, b * a);
}
