#include "../peers.h"

void dense_layer(In inputs, In weights, In bias, Out out, int n, int m, int d)
{
#pragma omp parallel for
    for (int y = 0; y < n; y++)
        for (int x = 0; x < m; x++) {
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int k = 0; k < d; k++)
                sum += inputs[y * d + k] * weights[x * d + k];
            out[y * m + x] = sum + bias[x];
        }
}

void dense_layer_blas(In inputs, In weights, In bias, Out out, int n, int m, int d)
{
    for (int y = 0; y < n; y++)
        memcpy(out + y * m, bias, m * sizeof *bias);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, m, d, 1, inputs, d, weights, d, 1, out, m);
}

void column_deviation(In table, Out out, int n, int d)
{
    float mean[d], squares[d];
    memset(mean, 0, sizeof mean);
    memset(squares, 0, sizeof squares);
#pragma omp parallel for reduction(+ : mean[:d])
    for (int i = 0; i < n; i++)
#pragma omp simd
        for (int x = 0; x < d; x++)
            mean[x] += table[i * d + x];
    for (int x = 0; x < d; x++)
        mean[x] /= n;
#pragma omp parallel for reduction(+ : squares[:d])
    for (int i = 0; i < n; i++)
#pragma omp simd
        for (int x = 0; x < d; x++)
            squares[x] += (table[i * d + x] - mean[x]) * (table[i * d + x] - mean[x]);
    for (int x = 0; x < d; x++)
        out[x] = sqrtf(squares[x] / (n - 1));
}

static inline float heated(float here, float across, float along, float layers, float source)
{
    return 0.48f * here + 0.11f * across + 0.09f * along + 0.04f * layers + source;
}

void hotspot_3d(In t, In power, float gain, float ambient, Out out, int d, int h, int w)
{
#pragma omp parallel for collapse(2)
    for (int z = 0; z < d; z++)
        for (int y = 0; y < h; y++) {
            const float *row = t + (z * h + y) * w, *p = power + (z * h + y) * w;
            const float *north = t + (z * h + clamp(y - 1, h)) * w,
                        *south = t + (z * h + clamp(y + 1, h)) * w;
            const float *below = t + (clamp(z - 1, d) * h + y) * w,
                        *above = t + (clamp(z + 1, d) * h + y) * w;
            float *to = out + (z * h + y) * w, air = 0.04f * ambient;
#pragma omp simd
            for (int x = 1; x < w - 1; x++)
                to[x] = heated(row[x], row[x - 1] + row[x + 1], north[x] + south[x], below[x] + above[x],
                               gain * p[x] + air);
            for (int x = 0; x < w; x += w - 1)
                to[x] = heated(row[x], row[clamp(x - 1, w)] + row[clamp(x + 1, w)], north[x] + south[x],
                               below[x] + above[x], gain * p[x] + air);
        }
}

/* A block of points is transposed, so that the loop over them vectorises. The number of features is fixed. */
void nearest_centre(In points, In centres, Out out, int n, int k, int d)
{
    enum { BLOCK = 64, D = 13 };
    if (d != D)
        abort();
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        float p[D][BLOCK], shortest[BLOCK];
        int best[BLOCK] = {0};
        for (int i = 0; i < BLOCK; i++) {
            shortest[i] = 1e30f;
            for (int f = 0; f < D; f++)
                p[f][i] = points[min(first + i, n - 1) * D + f];
        }
        for (int c = 0; c < k; c++)
#pragma omp simd
            for (int i = 0; i < BLOCK; i++) {
                float distance = 0;
#pragma GCC unroll 13
                for (int f = 0; f < D; f++)
                    distance += (p[f][i] - centres[c * D + f]) * (p[f][i] - centres[c * D + f]);
                best[i] ^= -(distance < shortest[i]) & (best[i] ^ c);
                shortest[i] = least(distance, shortest[i]);
            }
        for (int i = 0; i < min(BLOCK, n - first); i++)
            out[first + i] = best[i];
    }
}

/* A row's levels come first, so that their loop vectorises. */
void luma_histogram(Bytes image, Out out, int h, int w)
{
    int counts[256] = {0};
#pragma omp parallel for reduction(+ : counts)
    for (int y = 0; y < h; y++) {
        const uint8_t *pixel = image + 3 * y * w;
        uint8_t levels[w];
        for (int x = 0; x < w; x++, pixel += 3)
            levels[x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
        for (int x = 0; x < w; x++)
            counts[levels[x]]++;
    }
    for (int i = 0; i < 256; i++)
        out[i] = counts[i];
}

void charge_deposit(In x, In y, In charge, Out out, int n, int side, int cells)
{
    memset(out, 0, cells * sizeof *out);
#pragma omp parallel for reduction(+ : out[:cells])
    for (int i = 0; i < n; i++)
        out[(int)y[i] * side + (int)x[i]] += charge[i];
}

/* Blocks are summed in float, and their sums in double. */
void chi_square(In t, In measured, In sigma, float a, float b, float c, Out out, int n)
{
    enum { BLOCK = 2048 };
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (int first = 0; first < n; first += BLOCK) {
        int end = min(first + BLOCK, n);
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = first; i < end; i++) {
            float residual = (measured[i] - (a + (b + c * t[i]) * t[i])) / sigma[i];
            sum += residual * residual;
        }
        total += sum;
    }
    *out = total;
}

void fastest_wave(In64 density, In64 mx, In64 my, In64 energy, Out64 out, int h, int w)
{
    double fastest = 0;
#pragma omp parallel for simd reduction(max : fastest)
    for (int i = 0; i < h * w; i++) {
        double volume = 1 / density[i], u = fabs(mx[i] * volume), v = fabs(my[i] * volume);
        double pressure = 0.4 * (energy[i] - 0.5 * density[i] * (u * u + v * v));
        double speed = (u > v ? u : v) + sqrt(1.4 * pressure * volume);
        fastest = speed > fastest ? speed : fastest;
    }
    *out = fastest;
}

void gesummv(In64 a, In64 b, In64 v, double alpha, double beta, Out64 out, int n)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double first = 0, second = 0;
#pragma omp simd reduction(+ : first, second)
        for (int j = 0; j < n; j++)
            first += a[i * n + j] * v[j], second += b[i * n + j] * v[j];
        out[i] = alpha * first + beta * second;
    }
}

void gesummv_blas(In64 a, In64 b, In64 v, double alpha, double beta, Out64 out, int n)
{
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, alpha, a, n, v, 1, 0, out, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, beta, b, n, v, 1, 1, out, 1);
}

void pathfinder(Indices previous, Indices wall, Out out, int n)
{
    out[0] = wall[0] + min(previous[0], previous[1]);
#pragma omp parallel for simd
    for (int i = 1; i < n - 1; i++)
        out[i] = wall[i] + min(previous[i], min(previous[i - 1], previous[i + 1]));
    out[n - 1] = wall[n - 1] + min(previous[n - 2], previous[n - 1]);
}

static inline float edge_taps(In row, In taps, int x, int w)
{
    float sum = 0;
    for (int j = -3; j <= 3; j++)
        if (x + j >= 0 && x + j < w)
            sum += row[x + j] * taps[j + 3];
    return sum;
}

/* One row of weights at a time, so that they stay in registers. */
void filter_7x7(In image, In weights, Out out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        float *to = out + y * w;
        memset(to, 0, w * sizeof *to);
        for (int from = clamp(y - 3, h); from <= clamp(y + 3, h); from++) {
            const float *row = image + from * w;
            float t[7];
            memcpy(t, weights + (from - y + 3) * 7, sizeof t);
#pragma omp simd
            for (int x = 3; x < w - 3; x++)
                to[x] += t[0] * row[x - 3] + t[1] * row[x - 2] + t[2] * row[x - 1] + t[3] * row[x] +
                         t[4] * row[x + 1] + t[5] * row[x + 2] + t[6] * row[x + 3];
            for (int x = 0; x < 3; x++)
                to[x] += edge_taps(row, t, x, w), to[w - 1 - x] += edge_taps(row, t, w - 1 - x, w);
        }
    }
}

/* Each row is padded, so that the loop along it has no edges. */
void bilateral(In image, float sigma_space, float sigma_value, Out out, int h, int w)
{
    float space = -0.5f / (sigma_space * sigma_space), range = -0.5f / (sigma_value * sigma_value);
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        float sum[w], total[w], row[w + 4];
        memset(sum, 0, sizeof sum);
        memset(total, 0, sizeof total);
        for (int dy = -2; dy <= 2; dy++) {
            memcpy(row + 2, image + clamp(y + dy, h) * w, w * sizeof *row);
            row[0] = row[1] = row[2], row[w + 3] = row[w + 2] = row[w + 1];
            for (int dx = -2; dx <= 2; dx++)
#pragma omp simd
                for (int x = 0; x < w; x++) {
                    float value = row[x + dx + 2], step = value - image[y * w + x];
                    float weight = expf((dx * dx + dy * dy) * space + step * step * range);
                    sum[x] += weight * value, total[x] += weight;
                }
        }
        for (int x = 0; x < w; x++)
            out[y * w + x] = sum[x] / total[x];
    }
}

/* A block of options goes down the tree together, so that the loop over them vectorises. */
void american_put(In spot, In strike, In years, In volatility, float rate, Out out, int n, int steps)
{
    enum { BLOCK = 32 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        float value[steps + 1][BLOCK], up[BLOCK], rise[BLOCK], fall[BLOCK], lowest[BLOCK], price[BLOCK],
            k[BLOCK];
        for (int i = 0; i < BLOCK; i++) {
            int option = min(first + i, n - 1);
            float dt = years[option] / steps, growth = expf(rate * dt);
            up[i] = expf(volatility[option] * sqrtf(dt)), k[i] = strike[option];
            float down = 1 / up[i], p = (growth - down) / (up[i] - down);
            rise[i] = p / growth, fall[i] = (1 - p) / growth;
            price[i] = lowest[i] = spot[option] * powf(down, steps);
        }
        for (int j = 0; j <= steps; j++)
#pragma omp simd
            for (int i = 0; i < BLOCK; i++)
                value[j][i] = most(k[i] - price[i], 0), price[i] *= up[i] * up[i];
        for (int level = steps - 1; level >= 0; level--) {
            for (int i = 0; i < BLOCK; i++)
                price[i] = lowest[i] *= up[i];
            for (int j = 0; j <= level; j++)
#pragma omp simd
                for (int i = 0; i < BLOCK; i++) {
                    value[j][i] = most(rise[i] * value[j + 1][i] + fall[i] * value[j][i], k[i] - price[i]);
                    price[i] *= up[i] * up[i];
                }
        }
        memcpy(out + first, value[0], min(BLOCK, n - first) * sizeof *out);
    }
}

void ellpack(Indices columns, In values, In v, Out out, int n, int width)
{
    enum { BLOCK = 2048 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int end = min(first + BLOCK, n);
        memset(out + first, 0, (end - first) * sizeof *out);
        for (int slot = 0; slot < width; slot++)
#pragma omp simd
            for (int row = first; row < end; row++)
                out[row] += values[slot * n + row] * v[columns[slot * n + row]];
    }
}

void coulomb_map(In atoms, float spacing, Out out, int h, int w, int n)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        float *to = out + y * w;
        memset(to, 0, w * sizeof *to);
        for (const float *atom = atoms; atom < atoms + 4 * n; atom += 4) {
            float ax = atom[0], dy = y * spacing - atom[1], rest = dy * dy + atom[2] * atom[2],
                  charge = atom[3];
#pragma omp simd
            for (int x = 0; x < w; x++) {
                float dx = x * spacing - ax;
                to[x] += charge / sqrtf(dx * dx + rest);
            }
        }
    }
}

static inline double rusanov(double left, double right)
{
    double speed = fabs(left) > fabs(right) ? fabs(left) : fabs(right);
    return 0.25 * (left * left + right * right) - 0.5 * speed * (right - left);
}

void burgers(In64 u, double courant, Out64 out, int n)
{
    out[0] = u[0] - courant * (rusanov(u[0], u[1]) - rusanov(u[n - 1], u[0]));
#pragma omp parallel for simd
    for (int i = 1; i < n - 1; i++)
        out[i] = u[i] - courant * (rusanov(u[i], u[i + 1]) - rusanov(u[i - 1], u[i]));
    out[n - 1] = u[n - 1] - courant * (rusanov(u[n - 1], u[0]) - rusanov(u[n - 2], u[n - 1]));
}

/* A block of sums stays in registers. The last block overlaps the one before it. */
void fir(In signal, In weights, Out out, int n, int taps)
{
    enum { BLOCK = 64 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int start = min(first, n - BLOCK);
        const float *from = signal + start;
        float sum[BLOCK] = {0};
        for (int k = 0; k < taps; k++)
#pragma omp simd
            for (int i = 0; i < BLOCK; i++)
                sum[i] += weights[k] * from[i + k];
        memcpy(out + first, sum + first - start, min(BLOCK, n - first) * sizeof *out);
    }
}

void floyd_warshall(Indices distance, Out out, int n, int k)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int first_leg = distance[i * n + k];
#pragma omp simd
        for (int j = 0; j < n; j++)
            out[i * n + j] = min(distance[i * n + j], first_leg + distance[k * n + j]);
    }
}

void haversine(In latitudes, In longitudes, float latitude, float longitude, Out out, int n)
{
    const float degree = M_PI / 180, cosine = cosf(latitude * degree);
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float north = sinf((latitudes[i] - latitude) * (degree / 2)),
              east = sinf((longitudes[i] - longitude) * (degree / 2));
        out[i] = 2 * 6371 * asinf(sqrtf(north * north + cosine * cosf(latitudes[i] * degree) * east * east));
    }
}

void max_pool(In input, Out out, int c, int h, int w)
{
    int width = 2 * w + 1;
#pragma omp parallel for collapse(2)
    for (int z = 0; z < c; z++)
        for (int y = 0; y < h; y++) {
            const float *top = input + (z * (2 * h + 1) + 2 * y) * width;
            float column[width], *to = out + (z * h + y) * w;
            memcpy(column, top, sizeof column);
            for (int x = 0; x < width; x++)
                column[x] = most(column[x], most(top[width + x], top[2 * width + x]));
            for (long x = 0; x < w; x++)
                to[x] = most(column[2 * x], most(column[2 * x + 1], column[2 * x + 2]));
        }
}

static inline void collide(In before, In row, In after, float omega, Out to, int left, int x, int right)
{
    const float f[9] = {row[9 * x],         row[9 * left + 1],    before[9 * x + 2],     row[9 * right + 3],
                        after[9 * x + 4],   before[9 * left + 5], before[9 * right + 6], after[9 * right + 7],
                        after[9 * left + 8]};
    float rho = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8], volume = 1 / rho;
    float ux = (f[1] - f[3] + f[5] - f[6] - f[7] + f[8]) * volume,
          uy = (f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) * volume;
    float rest = 1 - 1.5f * (ux * ux + uy * uy);
    const float along[9] = {0, ux, uy, -ux, -uy, ux + uy, uy - ux, -ux - uy, ux - uy};
#pragma GCC unroll 9
    for (int q = 0; q < 9; q++) {
        float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;
        to[9 * x + q] = f[q] + omega * (weight * rho * (rest + along[q] * (3 + 4.5f * along[q])) - f[q]);
    }
}

void lattice_boltzmann(In grid, float omega, Out out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const float *before = grid + (y + h - 1) % h * 9 * w, *row = grid + y * 9 * w,
                    *after = grid + (y + 1) % h * 9 * w;
        float *to = out + y * 9 * w;
        collide(before, row, after, omega, to, w - 1, 0, 1);
        for (int x = 1; x < w - 1; x++)
            collide(before, row, after, omega, to, x - 1, x, x + 1);
        collide(before, row, after, omega, to, w - 2, w - 1, 0);
    }
}

void autocovariance(In64 series, Out64 out, int n, int lags)
{
#pragma omp parallel for
    for (int lag = 0; lag < lags; lag++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int t = 0; t < n - lag; t++)
            sum += series[t] * series[t + lag];
        out[lag] = sum / n;
    }
}

/* One dot product for each lag. The threads are OpenMP's. */
void autocovariance_blas(In64 series, Out64 out, int n, int lags)
{
    int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
#pragma omp parallel for num_threads(threads)
    for (int lag = 0; lag < lags; lag++)
        out[lag] = cblas_ddot(n - lag, series, 1, series + lag, 1) / n;
    openblas_set_num_threads(threads);
}

void standardise(In table, In mean, In deviation, Out out, int n, int d)
{
#pragma omp parallel for
    for (int y = 0; y < n; y++)
#pragma omp simd
        for (int x = 0; x < d; x++)
            out[y * d + x] = (table[y * d + x] - mean[x]) / deviation[x];
}

void back_projection(In sinogram, In cosines, In sines, Out out, int n, int views, int bins)
{
    float centre = (n - 1) / 2.0f, middle = (bins - 1) / 2.0f, scale = M_PI / views;
#pragma omp parallel for
    for (int y = 0; y < n; y++) {
        float *to = out + y * n;
        memset(to, 0, n * sizeof *to);
        for (int view = 0; view < views; view++) {
            const float *row = sinogram + view * bins;
            float offset = (y - centre) * sines[view] + middle, cosine = cosines[view];
#pragma omp simd
            for (int x = 0; x < n; x++) {
                float t = (x - centre) * cosine + offset;
                int bin = t;
                to[x] += row[bin] + (t - bin) * (row[bin + 1] - row[bin]);
            }
        }
        for (int x = 0; x < n; x++)
            to[x] *= scale;
    }
}

/* A program that matches descriptors knows their length, and counts 64 bits at a time. */
void hamming(const uint64_t *a, const uint64_t *b, Out out, int n, int m, int words)
{
    enum { PAIRS = 6 };
    if (words != 2 * PAIRS)
        abort();
#pragma omp parallel for
    for (int y = 0; y < n; y++)
        for (int x = 0; x < m; x++) {
            int distance = 0;
            for (int k = 0; k < PAIRS; k++)
                distance += __builtin_popcountll(a[y * PAIRS + k] ^ b[x * PAIRS + k]);
            out[y * m + x] = distance;
        }
}
