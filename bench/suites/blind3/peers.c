#include "../peers.h"

void adam(In weights, In gradient, In m, In v, float rate, Out out, Out new_m, Out new_v, int n, int step)
{
    float stride = rate / (1 - pow(0.9, step)), unbias = 1 / (1 - pow(0.999, step));
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float g = gradient[i], mean = 0.9f * m[i] + 0.1f * g, square = 0.999f * v[i] + 0.001f * g * g;
        new_m[i] = mean, new_v[i] = square;
        out[i] = weights[i] - stride * mean / (sqrtf(square * unbias) + 1e-8f);
    }
}

/* A pixel is read as one word, so that the loop vectorises. Where alpha is 0, so is each numerator. */
void composite(const uint32_t *restrict front, const uint32_t *restrict back, Out out, int h, int w)
{
#pragma omp parallel for simd
    for (long i = 0; i < (long)h * w; i++) {
        uint32_t f = front[i], b = back[i];
        float cover = (int)(f >> 24) * (1.0f / 255), rest = (int)(b >> 24) * (1.0f / 255) * (1 - cover);
        float alpha = cover + rest, scale = 1 / most(255 * alpha, 1e-6f);
        for (int c = 0; c < 3; c++)
            out[4 * i + c] = ((int)(f >> 8 * c & 255) * cover + (int)(b >> 8 * c & 255) * rest) * scale;
        out[4 * i + 3] = alpha;
    }
}

void fdtd(In64 hz, In64 ex, In64 ey, double courant, Out64 out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const double *row = ex + y * (w + 1);
#pragma omp simd
        for (int x = 0; x < w; x++) {
            int i = y * w + x;
            out[i] = hz[i] - courant * (row[x + 1] - row[x] + ey[i + w] - ey[i]);
        }
    }
}

void layer_norm(In input, In gain, In bias, Out out, int batch, int tokens, int d)
{
#pragma omp parallel for
    for (int row = 0; row < batch * tokens; row++) {
        const float *token = input + row * d;
        float *to = out + row * d, mean = 0, squares = 0;
#pragma omp simd reduction(+ : mean)
        for (int i = 0; i < d; i++)
            mean += token[i];
        mean /= d;
#pragma omp simd reduction(+ : squares)
        for (int i = 0; i < d; i++)
            squares += (token[i] - mean) * (token[i] - mean);
        float scale = 1 / sqrtf(squares / d + 1e-5f);
#pragma omp simd
        for (int i = 0; i < d; i++)
            to[i] = (token[i] - mean) * scale * gain[i] + bias[i];
    }
}

static inline double weigh(In64 p, long step)
{
    return p[0] + 2 * p[step] + p[2 * step];
}

/* Nine fine rows are merged first, so that most of the reading has a stride of 1. */
void restriction(In64 fine, Out64 out, int d, int h, int w)
{
    long row = 2 * w + 1, plane = (2 * h + 1) * row;
#pragma omp parallel for collapse(2)
    for (int z = 0; z < d; z++)
        for (int y = 0; y < h; y++) {
            const double *p = fine + 2 * z * plane + 2 * y * row;
            double merged[row], *to = out + (z * h + y) * w;
            memset(merged, 0, sizeof merged);
#pragma omp simd
            for (long x = 0; x < row; x++)
                merged[x] = weigh(p + x, row) + 2 * weigh(p + plane + x, row) + weigh(p + 2 * plane + x, row);
#pragma omp simd
            for (long x = 0; x < w; x++)
                to[x] = weigh(merged + 2 * x, 1) / 64;
        }
}

/* The row's own colour is red or blue, and the other is in the rows beside it. */
static inline void develop(Bytes p, long stride, int is_green, int own, Out to)
{
    float here = *p, across = 0.5f * (p[-1] + p[1]), along = 0.5f * (p[-stride] + p[stride]);
    float corners = 0.25f * (p[-stride - 1] + p[-stride + 1] + p[stride - 1] + p[stride + 1]);
    float same = is_green ? across : here, other = is_green ? along : corners;
    to[0] = own == 0 ? same : other;
    to[1] = is_green ? here : 0.5f * (across + along);
    to[2] = own == 0 ? other : same;
}

void demosaic(Bytes raw, Out out, int h, int w)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        const uint8_t *row = raw + (y + 1) * (w + 2) + 1;
        float *to = out + 3 * y * w;
        if (y % 2) {
#pragma omp simd
            for (int x = 0; x < w; x++)
                develop(row + x, w + 2, ~x & 1, 0, to + 3L * x);
        } else {
#pragma omp simd
            for (int x = 0; x < w; x++)
                develop(row + x, w + 2, x & 1, 2, to + 3L * x);
        }
    }
}

static inline float three(In p)
{
    return p[0] + p[1] + p[2];
}

/* Neighbouring windows share the sums of their columns. */
void harris(In image, Out out, int h, int w)
{
    long stride = w + 4;
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        float xx[w + 2], xy[w + 2], yy[w + 2], *to = out + y * w;
#pragma omp simd
        for (long x = 0; x < w + 2; x++) {
            float a = 0, b = 0, c = 0;
            for (int i = 1; i <= 3; i++) {
                const float *p = image + (y + i) * stride + x + 1;
                float gx = p[1] - p[-1], gy = p[stride] - p[-stride];
                a += gx * gx, b += gx * gy, c += gy * gy;
            }
            xx[x] = a, xy[x] = b, yy[x] = c;
        }
#pragma omp simd
        for (long x = 0; x < w; x++) {
            float a = three(xx + x), b = three(xy + x), c = three(yy + x);
            to[x] = (a * c - b * b - 0.04f * (a + c) * (a + c)) / 16;
        }
    }
}

static inline float potential(float c, float neighbours, float kappa)
{
    return c * c * c - c - kappa * (neighbours - 4 * c);
}

/* The row gets a ghost cell at each end. */
static void potential_row(In field, float kappa, Out to, int y, int h, int w)
{
    const float *up = field + (y + h - 1) % h * w, *row = field + (y + h) % h * w,
                *down = field + (y + 1) % h * w;
#pragma omp simd
    for (int x = 1; x < w - 1; x++)
        to[x + 1] = potential(row[x], row[x - 1] + row[x + 1] + up[x] + down[x], kappa);
    to[1] = to[w + 1] = potential(row[0], row[w - 1] + row[1] + up[0] + down[0], kappa);
    to[0] = to[w] = potential(row[w - 1], row[w - 2] + row[0] + up[w - 1] + down[w - 1], kappa);
}

/* Each strip works out a row of the potential once, and keeps the last three. */
void cahn_hilliard(In field, float kappa, float dt, Out out, int h, int w)
{
    enum { STRIP = 60 };
#pragma omp parallel for
    for (int top = 0; top < h; top += STRIP) {
        float mu[3][w + 2];
        for (int y = top - 1; y <= top; y++)
            potential_row(field, kappa, mu[(y + 3) % 3], y, h, w);
        for (int y = top; y < min(top + STRIP, h); y++) {
            potential_row(field, kappa, mu[(y + 1) % 3], y + 1, h, w);
            const float *up = mu[(y + 2) % 3] + 1, *row = mu[y % 3] + 1, *down = mu[(y + 1) % 3] + 1;
#pragma omp simd
            for (int x = 0; x < w; x++)
                out[y * w + x] =
                    field[y * w + x] + dt * (row[x - 1] + row[x + 1] + up[x] + down[x] - 4 * row[x]);
        }
    }
}

void ising(Indices spins, Out energy, Out magnetisation, int h, int w)
{
    int bonds = 0, total = 0;
#pragma omp parallel for reduction(+ : bonds, total)
    for (int y = 0; y < h; y++) {
        const int *row = spins + y * w, *down = spins + (y + 1) % h * w;
        for (int x = 0; x < w - 1; x++)
            bonds += row[x] * (row[x + 1] + down[x]), total += row[x];
        bonds += row[w - 1] * (row[0] + down[w - 1]), total += row[w - 1];
    }
    *energy = -bonds, *magnetisation = total;
}

void error_norms(In64 computed, In64 exact, In64 volume, Out64 squares, Out64 worst, int n)
{
    double sum = 0, top = 0;
#pragma omp parallel for reduction(+ : sum) reduction(max : top)
    for (int i = 0; i < n; i++) {
        double error = fabs(computed[i] - exact[i]);
        sum += volume[i] * error * error;
        top = error > top ? error : top;
    }
    *squares = sum, *worst = top;
}

/* A row's bins come first, so that their loop vectorises. */
void co_occurrence(Bytes image, Out out, int h, int w)
{
    enum { BINS = 1024 };
    int counts[BINS] = {0};
#pragma omp parallel for reduction(+ : counts[:BINS])
    for (int y = 0; y < h; y++) {
        const uint8_t *row = image + y * (w + 1);
        uint16_t pairs[w];
#pragma omp simd
        for (int x = 0; x < w; x++)
            pairs[x] = row[x] / 8 * 32 + row[x + 1] / 8;
        for (int x = 0; x < w; x++)
            counts[pairs[x]]++;
    }
    for (int i = 0; i < BINS; i++)
        out[i] = counts[i];
}

void attention_scores(In queries, In keys, Out out, int heads, int n, int d)
{
    float scale = 1 / sqrtf(d);
#pragma omp parallel for
    for (int row = 0; row < heads * n; row++)
        for (int x = 0; x < n; x++) {
            const float *query = queries + row * d, *key = keys + (row / n * n + x) * d;
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int i = 0; i < d; i++)
                sum += query[i] * key[i];
            out[row * n + x] = sum * scale;
        }
}

void attention_scores_blas(In queries, In keys, Out out, int heads, int n, int d)
{
    for (int z = 0; z < heads; z++)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, d, 1 / sqrtf(d), queries + z * n * d, d,
                    keys + z * n * d, d, 0, out + z * n * n, n);
}

static inline uint8_t fewest(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

/* A block of pairs steps together, so that the loop over them vectorises. The last pair fills a short block.
 */
void edit_distance(Bytes reads, Bytes references, Out out, int n, int length)
{
    enum { BLOCK = 64 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        uint8_t a[length][BLOCK], b[length][BLOCK], row[length + 1][BLOCK], diagonal[BLOCK];
        for (int p = 0; p < BLOCK; p++) {
            long from = min(first + p, n - 1) * length;
            for (int j = 0; j < length; j++)
                a[j][p] = reads[from + j], b[j][p] = references[from + j];
        }
        for (int j = 0; j <= length; j++)
            memset(row[j], j, BLOCK);
        for (int i = 0; i < length; i++) {
            memset(diagonal, i, BLOCK);
            memset(row[0], i + 1, BLOCK);
            for (int j = 0; j < length; j++)
#pragma omp simd
                for (int p = 0; p < BLOCK; p++) {
                    uint8_t above = row[j + 1][p];
                    row[j + 1][p] = fewest(fewest(above, row[j][p]) + 1, diagonal[p] + (a[i][p] != b[j][p]));
                    diagonal[p] = above;
                }
        }
        for (int p = 0; p < min(BLOCK, n - first); p++)
            out[first + p] = row[length][p];
    }
}

/* Down the columns of a block and then along its rows, eight numbers at a time. */
void block_dct(Bytes image, In basis, Out out, int h, int w)
{
    float turned[8][8];
    for (int i = 0; i < 64; i++)
        turned[i % 8][i / 8] = basis[i];
#pragma omp parallel for
    for (int top = 0; top < h; top += 8) {
        float strip[8][w], columns[w];
        for (int i = 0; i < 8; i++)
            for (int x = 0; x < w; x++)
                strip[i][x] = image[(top + i) * w + x] - 128;
        for (int v = 0; v < 8; v++) {
#pragma omp simd
            for (int x = 0; x < w; x++) {
                float sum = 0;
                for (int i = 0; i < 8; i++)
                    sum += basis[8 * v + i] * strip[i][x];
                columns[x] = sum;
            }
            float *to = out + (top + v) * w;
            for (long left = 0; left < w; left += 8)
#pragma omp simd
                for (int u = 0; u < 8; u++) {
                    float sum = 0;
                    for (int j = 0; j < 8; j++)
                        sum += turned[j][u] * columns[left + j];
                    to[left + u] = sum;
                }
        }
    }
}

/* A sphere at a time, so that the loop along the row vectorises. */
void ray_spheres(In spheres, Out out, int h, int w, int m)
{
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        float dx[w], dy[w], dz[w], nearest[w], *hit = out + y * w, v = (y - 0.5f * h) / h;
#pragma omp simd
        for (int x = 0; x < w; x++) {
            float u = (x - 0.5f * w) / h, scale = 1 / sqrtf(u * u + v * v + 1);
            dx[x] = u * scale, dy[x] = v * scale, dz[x] = scale, nearest[x] = 1e30f, hit[x] = -1;
        }
        for (int i = 0; i < m; i++) {
            float sx = spheres[4 * i], sy = spheres[4 * i + 1], sz = spheres[4 * i + 2],
                  r = spheres[4 * i + 3];
            float c = sx * sx + sy * sy + sz * sz - r * r;
#pragma omp simd
            for (int x = 0; x < w; x++) {
                float b = sx * dx[x] + sy * dy[x] + sz * dz[x], discriminant = b * b - c;
                float t = b - sqrtf(fabsf(discriminant));
                int is_nearer = (discriminant >= 0) & (t > 0) & (t < nearest[x]);
                hit[x] = is_nearer ? i : hit[x];
                nearest[x] = is_nearer ? t : nearest[x];
            }
        }
    }
}

/* A block of systems steps together, so that their divisions overlap. The last system fills a short block. */
void tridiagonal(In64 lower, In64 diagonal, In64 upper, In64 right, Out64 out, int n, int m)
{
    enum { BLOCK = 4 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int count = min(BLOCK, n - first);
        double c[m + 1][BLOCK], u[m + 1][BLOCK];
        memset(c[0], 0, sizeof c[0]);
        memset(u[0], 0, sizeof u[0]);
        for (int i = 0; i < m; i++)
#pragma omp simd
            for (int s = 0; s < BLOCK; s++) {
                long at = (long)min(first + s, n - 1) * m + i;
                double inverse = 1 / (diagonal[at] - lower[at] * c[i][s]);
                c[i + 1][s] = upper[at] * inverse;
                u[i + 1][s] = (right[at] - lower[at] * u[i][s]) * inverse;
            }
        for (int i = m - 1; i > 0; i--)
#pragma omp simd
            for (int s = 0; s < BLOCK; s++)
                u[i][s] -= c[i][s] * u[i + 1][s];
        for (int s = 0; s < count; s++)
            for (int i = 0; i < m; i++)
                out[(first + s) * m + i] = u[i + 1][s];
    }
}

/* The patch's size is known, so that its rows unroll. Neighbouring windows share the sums of their columns.
 */
void template_match(In image, In patch, Out out, int h, int w, int side)
{
    enum { SIDE = 11 };
    if (side != SIDE)
        abort();
    int stride = w + SIDE - 1;
#pragma omp parallel for
    for (int y = 0; y < h; y++) {
        float sums[stride], squares[stride], *to = out + y * w;
        memset(sums, 0, sizeof sums);
        memset(squares, 0, sizeof squares);
        memset(to, 0, w * sizeof *to);
        for (int i = 0; i < SIDE; i++) {
            const float *row = image + (y + i) * stride;
            float taps[SIDE];
            memcpy(taps, patch + i * SIDE, sizeof taps);
#pragma omp simd
            for (long x = 0; x < stride; x++)
                sums[x] += row[x], squares[x] += row[x] * row[x];
#pragma omp simd
            for (long x = 0; x < w; x++) {
                float cross = to[x];
                for (int j = 0; j < SIDE; j++)
                    cross += taps[j] * row[x + j];
                to[x] = cross;
            }
        }
#pragma omp simd
        for (long x = 0; x < w; x++) {
            float sum = 0, square = 0;
            for (int j = 0; j < SIDE; j++)
                sum += sums[x + j], square += squares[x + j];
            to[x] /= sqrtf(square - sum * sum / (SIDE * SIDE));
        }
    }
}

void embedding_bag(In table, Indices words, Out out, int n, int bag, int rows, int d)
{
    (void)rows;
#pragma omp parallel for
    for (int y = 0; y < n; y++) {
        float *to = out + y * d;
        memset(to, 0, d * sizeof *to);
        for (int i = 0; i < bag; i++) {
            const float *row = table + words[y * bag + i] * d;
#pragma omp simd
            for (int x = 0; x < d; x++)
                to[x] += row[x];
        }
        for (int x = 0; x < d; x++)
            to[x] /= bag;
    }
}

void face_normals(In64 vertices, Indices faces, Out64 out, int n)
{
#pragma omp parallel for simd
    for (long i = 0; i < n; i++) {
        int a = 3 * faces[3 * i], b = 3 * faces[3 * i + 1], c = 3 * faces[3 * i + 2];
        double ux = vertices[b] - vertices[a], uy = vertices[b + 1] - vertices[a + 1],
               uz = vertices[b + 2] - vertices[a + 2];
        double vx = vertices[c] - vertices[a], vy = vertices[c + 1] - vertices[a + 1],
               vz = vertices[c + 2] - vertices[a + 2];
        double x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
        double scale = 1 / sqrt(x * x + y * y + z * z);
        out[3 * i] = x * scale, out[3 * i + 1] = y * scale, out[3 * i + 2] = z * scale;
    }
}

/* A block of samples goes down a tree together and with no branch, so that their reads overlap. */
void forest(In samples, Indices feature, In threshold, In leaves, Out out, int n, int d, int trees, int depth)
{
    enum { BLOCK = 64 };
    int splits = (1 << depth) - 1;
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int count = min(BLOCK, n - first);
        const float *block = samples + first * d;
        float sum[BLOCK] = {0};
        for (int tree = 0; tree < trees; tree++) {
            const int *features = feature + tree * splits;
            const float *thresholds = threshold + tree * splits;
            int node[BLOCK] = {0};
            for (int level = 0; level < depth; level++)
                for (int i = 0; i < count; i++)
                    node[i] = 2 * node[i] + 1 + (block[i * d + features[node[i]]] >= thresholds[node[i]]);
            for (int i = 0; i < count; i++)
                sum[i] += leaves[tree * (splits + 1) + node[i] - splits];
        }
        for (int i = 0; i < count; i++)
            out[first + i] = sum[i] / trees;
    }
}

/* Three cells side by side are one run of particles. */
void sph_density(In x, In y, In mass, Indices starts, Out out, int n, int side)
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int column = x[i], row = y[i], left = clamp(column - 1, side), right = clamp(column + 1, side);
        float density = 0;
        for (int r = clamp(row - 1, side); r <= clamp(row + 1, side); r++) {
            int first = starts[r * side + left], end = starts[r * side + right + 1];
            for (int j = first; j < end; j++) {
                float dx = x[i] - x[j], dy = y[i] - y[j], q = most(1 - dx * dx - dy * dy, 0);
                density += mass[j] * q * q * q;
            }
        }
        out[i] = (float)(4 / M_PI) * density;
    }
}

static inline double relax(double gate, double alpha, double beta, double dt)
{
    double steady = alpha / (alpha + beta);
    return steady + (gate - steady) * exp(-dt * (alpha + beta));
}

void hodgkin_huxley(In64 state, In64 stimulus, double dt, Out64 out, int count)
{
#pragma omp parallel for simd
    for (long i = 0; i < count; i++) {
        double v = state[4 * i], m = state[4 * i + 1], h = state[4 * i + 2], n = state[4 * i + 3];
        double current = 120 * m * m * m * h * (v - 50) + 36 * n * n * n * n * (v + 77) + 0.3 * (v + 54.4);
        out[4 * i] = v + dt * (stimulus[i] - current);
        out[4 * i + 1] = relax(m, 0.1 * (v + 40) / (1 - exp(-(v + 40) / 10)), 4 * exp(-(v + 65) / 18), dt);
        out[4 * i + 2] = relax(h, 0.07 * exp(-(v + 65) / 20), 1 / (1 + exp(-(v + 35) / 10)), dt);
        out[4 * i + 3] =
            relax(n, 0.01 * (v + 55) / (1 - exp(-(v + 55) / 10)), 0.125 * exp(-(v + 65) / 80), dt);
    }
}

/* A block of points is turned on its side, so that the loops over them vectorise. */
void mixture(In points, In means, In deviations, In weights, Out out, int n, int k, int d)
{
    enum { BLOCK = 64 };
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        float turned[d][BLOCK], density[BLOCK] = {0};
        for (int i = 0; i < BLOCK; i++)
            for (int j = 0; j < d; j++)
                turned[j][i] = points[min(first + i, n - 1) * d + j];
        for (int c = 0; c < k; c++) {
            float distance[BLOCK] = {0};
            for (int j = 0; j < d; j++) {
                float mean = means[c * d + j], scale = 1 / deviations[c * d + j];
                for (int i = 0; i < BLOCK; i++) {
                    float z = (turned[j][i] - mean) * scale;
                    distance[i] += z * z;
                }
            }
            for (int i = 0; i < BLOCK; i++)
                density[i] += weights[c] * expf(-0.5f * distance[i]);
        }
        int count = min(BLOCK, n - first);
        for (int i = 0; i < count; i++)
            out[first + i] = logf(density[i]);
    }
}

/* A block's exponentials come first, as one long loop. Then its paths step together. */
void asian_option(In shocks, float spot, float strike, float rate, float volatility, Out out, int n,
                  int steps)
{
    enum { BLOCK = 16 };
    float drift = rate - 0.5f * volatility * volatility, discount = expf(-rate * steps);
#pragma omp parallel for
    for (int first = 0; first < n; first += BLOCK) {
        int count = min(BLOCK, n - first);
        const float *from = shocks + first * steps;
        float growth[BLOCK * steps], price[BLOCK], total[BLOCK] = {0};
        memset(growth + count * steps, 0, (BLOCK - count) * steps * sizeof *growth);
        for (int i = 0; i < count * steps; i++)
            growth[i] = expf(drift + volatility * from[i]);
        for (int i = 0; i < BLOCK; i++)
            price[i] = spot;
        for (int t = 0; t < steps; t++)
#pragma omp simd
            for (int i = 0; i < BLOCK; i++) {
                price[i] *= growth[i * steps + t];
                total[i] += price[i];
            }
        for (int i = 0; i < count; i++)
            out[first + i] = discount * most(total[i] / steps - strike, 0);
    }
}

/* Both products are taken in one pass over the matrix. */
void mvt(In64 a, In64 x1, In64 y1, In64 x2, In64 y2, Out64 first, Out64 second, int n)
{
    memcpy(second, x2, n * sizeof *x2);
#pragma omp parallel for reduction(+ : second[:n])
    for (int i = 0; i < n; i++) {
        const double *row = a + i * n;
        double sum = 0, factor = y2[i];
#pragma omp simd reduction(+ : sum)
        for (int j = 0; j < n; j++) {
            sum += row[j] * y1[j];
            second[j] += row[j] * factor;
        }
        first[i] = x1[i] + sum;
    }
}

void mvt_blas(In64 a, In64 x1, In64 y1, In64 x2, In64 y2, Out64 first, Out64 second, int n)
{
    memcpy(first, x1, n * sizeof *x1);
    memcpy(second, x2, n * sizeof *x2);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, a, n, y1, 1, 1, first, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, a, n, y2, 1, 1, second, 1);
}
