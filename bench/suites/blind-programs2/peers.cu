/* One pass a step. Each output has the planes u, v and p. A diagnostic is worked out wherever it is needed. */
KERNEL leapfrog(In u, In v, In p, In old_u, In old_v, In old_p, float span, Out next, Out filtered, int h, int w) {
    CELL(w, h);
    const int rows[3] = {wrap(y - 1, h) * w, y * w, wrap(y + 1, h) * w}, columns[3] = {wrap(x - 1, w), x, wrap(x + 1, w)};
#define AT(a, j, k) a[rows[(j) + 1] + columns[(k) + 1]]
#define SQUARE(a, j, k) (AT(a, j, k) * AT(a, j, k))
#define EAST(j, k) ((AT(p, j, k) + AT(p, j, k - 1)) / 2 * AT(u, j, k))
#define NORTH(j, k) ((AT(p, j, k) + AT(p, j - 1, k)) / 2 * AT(v, j, k))
#define HEAD(j, k) (AT(p, j, k) + (SQUARE(u, j, k) + SQUARE(u, j, k + 1) + SQUARE(v, j, k) + SQUARE(v, j + 1, k)) / 4)
#define VORTICITY(j, k) (4 * (0.05f + AT(v, j, k) - AT(v, j, k - 1) - AT(u, j, k) + AT(u, j - 1, k)) / \
                         (AT(p, j, k) + AT(p, j, k - 1) + AT(p, j - 1, k) + AT(p, j - 1, k - 1)))
    const int i = y * w + x;
    const float was[3] = {old_u[i], old_v[i], old_p[i]}, is[3] = {u[i], v[i], p[i]};
    const float q = VORTICITY(0, 0), head = HEAD(0, 0);
    const float rate[3] = {
        (q + VORTICITY(1, 0)) / 8 * (NORTH(0, 0) + NORTH(0, -1) + NORTH(1, 0) + NORTH(1, -1)) - (head - HEAD(0, -1)),
        HEAD(-1, 0) - head - (q + VORTICITY(0, 1)) / 8 * (EAST(0, 0) + EAST(0, 1) + EAST(-1, 0) + EAST(-1, 1)),
        EAST(0, 0) - EAST(0, 1) + NORTH(0, 0) - NORTH(1, 0)};
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const float will = was[k] + span * rate[k];
        next[k * h * w + i] = will, filtered[k * h * w + i] = is[k] + 0.02f * (will - 2 * is[k] + was[k]);
    }
}

/* A thread of some kernels takes this many rows, and reuses what it has read. */
enum { RUN = 4 };
KERNEL separate(In64 c, double dt, Out64 out, int h, int w) {
    CELL(w, (h + RUN - 1) / RUN);
    double a[RUN + 4][5];
#pragma unroll
    for (int j = 0; j < RUN + 4; j++)
#pragma unroll
        for (int k = 0; k < 5; k++) a[j][k] = c[wrap(y * RUN + j - 2, h) * w + wrap(x + k - 2, w)];
#define LAPLACIAN(F, j, k) (F(j, k - 1) + F(j, k + 1) + F(j - 1, k) + F(j + 1, k) - 4 * F(j, k))
#define SHARE(j, k) a[j][k]
    const auto mu = [&](int j, int k) { return a[j][k] * a[j][k] * a[j][k] - a[j][k] - 0.5 * LAPLACIAN(SHARE, j, k); };
    double next[RUN];
#pragma unroll
    for (int j = 0; j < RUN; j++) next[j] = a[j + 2][2] + dt * LAPLACIAN(mu, j + 2, 2);
#pragma unroll
    for (int j = 0; j < RUN; j++)
        if (y * RUN + j < h) out[(y * RUN + j) * w + x] = next[j];
}

KERNEL taper(Out damp, int n) {
    CELL(n, 1);
    const float depth = 0.015f * max(0, 20 - min(x, n - 1 - x));
    damp[x] = expf(-depth * depth);
}
/* The derivatives half a cell before the cell that is k or j cells on. */
#define STAGGERED(a, b, c, d) (9.f / 8 * (c - b) - 1.f / 24 * (d - a))
#define DX(F, k) STAGGERED(F(0, k - 2), F(0, k - 1), F(0, k), F(0, k + 1))
#define DY(F, j) STAGGERED(F(j - 2, 0), F(j - 1, 0), F(j, 0), F(j + 1, 0))
/* One pass a step. A block of 64 x 4 threads makes 64 x 32 velocities, and from them 60 x 28 stresses. The planes of
 * `stress` are xx, yy and xy. */
KERNEL elastic(In vx, In vy, In stress, In buoyancy, In lambda, In mu, In damp_x, In damp_y, In wavelet, float dt,
               Out new_vx, Out new_vy, Out new_stress, int s, int h, int w) {
    __shared__ float tile[2][32][64];
    const int t = threadIdx.x, x = (int)blockIdx.x * 60 + t - 2, top = (int)blockIdx.y * 28 - 2, n = h * w;
#define STRESS(plane, j, k) ((unsigned)(y + j) < h && (unsigned)(x + k) < w ? stress[plane * n + i + (j) * w + k] : 0)
#define SXX(j, k) STRESS(0, j, k)
#define SYY(j, k) STRESS(1, j, k)
#define SXY(j, k) STRESS(2, j, k)
#pragma unroll 2
    for (int pass = 0; pass < 8; pass++) {
        const int row = 4 * pass + threadIdx.y, y = top + row, i = y * w + x;
        float a = 0, b = 0;
        if (x >= 0 && x < w && y >= 0 && y < h) {
            const float damp = damp_x[x] * damp_y[y], push = dt * buoyancy[i];
            a = damp * (vx[i] + push * (DX(SXX, 1) + DY(SXY, 0))), b = damp * (vy[i] + push * (DX(SXY, 0) + DY(SYY, 1)));
        }
        tile[0][row][t] = a, tile[1][row][t] = b;
    }
    __syncthreads();
    if (t < 2 || t >= 62 || x >= w) return;
#define VX(j, k) tile[0][row + j][t + k]
#define VY(j, k) tile[1][row + j][t + k]
#pragma unroll
    for (int pass = 0; pass < 7; pass++) {
        const int row = 4 * pass + threadIdx.y + 2, y = top + row, i = y * w + x;
        if (y >= h) break;
        const float damp = damp_x[x] * damp_y[y], exx = DX(VX, 0), eyy = DY(VY, 0), rigidity = mu[i];
        const float sxx = stress[i], syy = stress[n + i], sxy = stress[2 * n + i];
        const float swell = lambda[i] * (exx + eyy) + (x == w / 2 && y == h / 2 ? wavelet[s] : 0);
        new_vx[i] = VX(0, 0), new_vy[i] = VY(0, 0);
        new_stress[i] = damp * (sxx + dt * (swell + 2 * rigidity * exx));
        new_stress[n + i] = damp * (syy + dt * (swell + 2 * rigidity * eyy));
        new_stress[2 * n + i] = damp * (sxy + dt * rigidity * (DY(VX, 1) + DX(VY, 1)));
    }
}

/* BiCGSTAB keeps these sums for each iteration, and takes three passes. */
enum { RHO, BV, TS, TT, SUMS };
/* The operator times the preconditioned vector whose cells `value` gives. Neighbours beyond an edge weigh nothing. */
template <class F> __device__ double multiply(In64 links, In64 diagonal, F value, int x, int y, int h, int w) {
    const int i = y * w + x, n = h * w, around[4] = {i - (x > 0), i + (x + 1 < w), y ? i - w : i, y + 1 < h ? i + w : i};
    double link[4], top[4], bottom[4], sum = value(i);
#pragma unroll
    for (int k = 0; k < 4; k++) link[k] = links[k * n + i], top[k] = value(around[k]), bottom[k] = diagonal[around[k]];
#pragma unroll
    for (int k = 0; k < 4; k++) sum -= (around[k] == i ? 0 : link[k]) * (top[k] / bottom[k]);
    return sum;
}
KERNEL first_rho(In64 b, Out64 u, double *sums, int n) {
    double rho = 0;
    for (int i = X; i < n; i += gridDim.x * blockDim.x) u[i] = 0, rho += b[i] * b[i];
    accumulate(sums + RHO, rho);
}
KERNEL direction(In64 links, In64 diagonal, In64 b, In64 r, In64 p, In64 v, Out64 new_p, Out64 new_v, double *sums, int k,
                 int h, int w) {
    const int x = X, i = Y * w + x;
    double *now = sums + k * SUMS, bv = 0;
    if (x < w && Y < h) {
        const double *last = now - SUMS, g = k ? -now[RHO] / last[BV] : 0, beta = k ? -g * last[TT] / last[TS] : 0;
        const auto value = [=](int j) { return r[j] + g * v[j] + beta * p[j]; };
        const double own = value(i), shadow = b[i], product = multiply(links, diagonal, value, x, Y, h, w);
        new_p[i] = own, new_v[i] = product, bv = shadow * product;
    }
    accumulate(now + BV, bv);
}
KERNEL stabilise(In64 links, In64 diagonal, In64 r, In64 v, Out64 t, double *now, int h, int w) {
    const int x = X, i = Y * w + x;
    double s = 0, product = 0;
    if (x < w && Y < h) {
        const double alpha = now[RHO] / now[BV];
        const auto value = [=](int j) { return r[j] - alpha * v[j]; };
        s = value(i), t[i] = product = multiply(links, diagonal, value, x, Y, h, w);
    }
    accumulate(now + TS, product * s), accumulate(now + TT, product * product);
}
KERNEL improve(In64 diagonal, In64 b, In64 r, In64 p, In64 v, In64 t, Out64 u, Out64 new_r, double *now, int n) {
    const double alpha = now[RHO] / now[BV], omega = now[TS] / now[TT];
    double rho = 0;
    for (int i = X; i < n; i += gridDim.x * blockDim.x) {
        const double s = r[i] - alpha * v[i], left = s - omega * t[i], was = u[i];
        rho += b[i] * left, u[i] = was + (alpha * p[i] + omega * s) / diagonal[i], new_r[i] = left;
    }
    accumulate(now + SUMS + RHO, rho);
}

/* One pass a sweep. A block of 32 x 16 threads marches 60 x 14 cells through 16 planes. Each thread has a pair of
 * cells, one of each colour, and black follows one plane behind red. */
KERNEL red_and_black(In u, In charge, float omega, Out out, int d, int h, int w) {
    __shared__ float reds[2][16][32];
    const int t = threadIdx.x, j = threadIdx.y, left = (int)blockIdx.x * 60 + 2 * t - 2, y = (int)blockIdx.y * 14 + j - 1;
    const int first = Z * 16, plane = h * w;
    const float keep = 1 - omega, share = omega / 6;
    const auto red = [=](int z) {
        const int x = left + ((y + z) & 1), i = z * plane + y * w + x;
        if (x < 0 || x >= w || y < 0 || y >= h || z < 0 || z >= d) return 0.f;
        const float around = (x ? u[i - 1] : 0) + (x + 1 < w ? u[i + 1] : 0) + (y ? u[i - w] : 0) +
                             (y + 1 < h ? u[i + w] : 0) + (z ? u[i - plane] : 0) + (z + 1 < d ? u[i + plane] : 0);
        return keep * u[i] + share * (around + charge[i]);
    };
    const bool writes = t > 0 && t < 31 && j > 0 && j < 15 && y < h;
    float before = red(first - 1), here = red(first);
    for (int z = first; z < min(first + 16, d); z++) {
        const int odd = (y + z) & 1, pair = z * plane + y * w + left, i = pair + 1 - odd;
        const bool has_black = writes && left + 1 - odd < w;
        const float old = has_black ? u[i] : 0, source = has_black ? charge[i] : 0, after = red(z + 1);
        float(*tile)[32] = reds[z & 1];
        tile[j][t] = here;
        __syncthreads();
        if (writes && left + odd < w) out[pair + odd] = here;
        if (has_black) {
            const float around = here + tile[j][odd ? t - 1 : t + 1] + tile[j - 1][t] + tile[j + 1][t] + before + after;
            out[i] = keep * old + share * (around + source);
        }
        before = here, here = after;
    }
}

__device__ float2 ascend(ARRAY(const float2) p, In ahead, float sigma, int x, int y, int h, int w) {
    const int i = y * w + x;
    const float2 old = p[i];
    const float qx = old.x + sigma * (ahead[i + (x + 1 < w)] - ahead[i]);
    const float qy = old.y + sigma * (ahead[y + 1 < h ? i + w : i] - ahead[i]);
    const float scale = rsqrtf(fmaxf(qx * qx + qy * qy, 1));
    return make_float2(qx * scale, qy * scale);
}
/* One pass an iteration. A thread works out the dual again for the cells on its left and above. */
KERNEL primal_dual(In noisy, In u, In ahead, ARRAY(const float2) p, float fidelity, float tau, float sigma, float theta,
                   Out new_u, Out new_ahead, ARRAY(float2) new_p, int h, int w) {
    CELL(w, h);
    const int i = y * w + x;
    const float was = u[i], target = noisy[i];
    const float2 own = ascend(p, ahead, sigma, x, y, h, w), left = ascend(p, ahead, sigma, max(x - 1, 0), y, h, w),
                 up = ascend(p, ahead, sigma, x, max(y - 1, 0), h, w);
    const float divergence = own.x - (x ? left.x : 0) + own.y - (y ? up.y : 0);
    const float next = (was + tau * (divergence + fidelity * target)) / (1 + tau * fidelity);
    new_p[i] = own, new_u[i] = next, new_ahead[i] = next + theta * (next - was);
}

/* The sum and the difference of the blurred frames. */
KERNEL blur_frames(Bytes first, Bytes second, Out sum, Out change, int h, int w) {
    CELL(w, h);
    const int l = inside(x - 1, w), r = inside(x + 1, w);
    int early = 0, late = 0;
#pragma unroll
    for (int j = -1; j <= 1; j++) {
        const int row = inside(y + j, h) * w, weight = j ? 1 : 2;
        early += weight * (first[row + l] + 2 * first[row + x] + first[row + r]);
        late += weight * (second[row + l] + 2 * second[row + x] + second[row + r]);
    }
    sum[y * w + x] = (late + early) / 16.f, change[y * w + x] = (late - early) / 16.f;
}
/* One pass an iteration, which takes both slopes from the frames' sum. The last pass stores speeds, not vectors. */
KERNEL flow(In sum, In change, ARRAY(const float2) old, float smoothness, int is_last, Out out, int h, int w) {
    CELL(w, (h + RUN - 1) / RUN);
    const int l = inside(x - 1, w), r = inside(x + 1, w);
    float2 middle[RUN + 2], line[RUN + 2];
    float level[RUN + 2], across[RUN + 2], it[RUN + 2];
#pragma unroll
    for (int j = 0; j < RUN + 2; j++) {
        const int row = inside(y * RUN + j - 1, h) * w;
        const float2 a = old[row + l], b = old[row + x], c = old[row + r];
        middle[j] = b, line[j] = make_float2(a.x + c.x, a.y + c.y);
        level[j] = sum[row + x], across[j] = sum[row + r] - sum[row + l], it[j] = change[row + x];
    }
#pragma unroll
    for (int j = 1; j <= RUN; j++) {
#define AVERAGE(m) (2 * (line[j].m + middle[j - 1].m + middle[j + 1].m) + (line[j - 1].m + line[j + 1].m)) * (1.f / 12)
        const float a = AVERAGE(x), b = AVERAGE(y), ix = across[j] / 4, iy = (level[j + 1] - level[j - 1]) / 4;
        const float error = (ix * a + iy * b + it[j]) / (smoothness + ix * ix + iy * iy);
        const float u = a - ix * error, v = b - iy * error;
        const int row = y * RUN + j - 1;
        if (row >= h) break;
        if (is_last) out[row * w + x] = sqrtf(u * u + v * v);
        else ((float2 *)out)[row * w + x] = make_float2(u, v);
    }
}

/* One pass an iteration. A thread keeps all 15 moments of its samples. */
enum { K = 5 };
KERNEL expect(In64 samples, In64 model, double *sums, int n) {
    __shared__ double height[K], mean[K], decay[K];
    const int t = threadIdx.x;
    if (t < K) height[t] = model[t] * rsqrt(model[2 * K + t]), mean[t] = model[K + t], decay[t] = -0.5 / model[2 * K + t];
    __syncthreads();
    double moments[3 * K] = {};
    for (int i = X; i < n; i += gridDim.x * blockDim.x) {
        const double a = samples[i];
        double density[K], total = 0;
#pragma unroll
        for (int k = 0; k < K; k++) total += density[k] = height[k] * exp(decay[k] * (a - mean[k]) * (a - mean[k]));
        const double scale = 1 / total, first = scale * a, second = first * a;
#pragma unroll
        for (int k = 0; k < K; k++)
            moments[k] += density[k] * scale, moments[K + k] += density[k] * first, moments[2 * K + k] += density[k] * second;
    }
#pragma unroll
    for (int k = 0; k < 3 * K; k++) accumulate(sums + k, moments[k]);
}
KERNEL maximise(In64 sums, Out64 model, int n) {
    CELL(K, 1);
    const double mean = sums[K + x] / sums[x];
    model[x] = sums[x] / n, model[K + x] = mean, model[2 * K + x] = sums[2 * K + x] / sums[x] - mean * mean;
}

/* Positions, velocities and forces are held as three rows each. */
KERNEL to_rows(In64 position, In64 velocity, Out64 r, Out64 v, int n) {
    CELL(n, 1);
    for (int k = 0; k < 3; k++) r[k * n + x] = position[3 * x + k], v[k * n + x] = velocity[3 * x + k];
}
/* Finds the forces, kicks the velocities for a time `span`, and sums their squares. */
KERNEL force_and_kick(In64 r, Indices neighbours, Out64 force, Out64 v, double span, double *squares, int n) {
    const int i = X;
    double sum = 0;
    if (i < n) {
        const double x = r[i], y = r[n + i], z = r[2 * n + i];
        double f[3] = {};
        int others[18];
#pragma unroll
        for (int k = 0; k < 18; k++) others[k] = neighbours[k * n + i];
#pragma unroll
        for (int k = 0; k < 18; k++) {
            const int j = others[k] < 0 ? i : others[k];
            const double dx = x - r[j], dy = y - r[n + j], dz = z - r[2 * n + j];
            const double squared = j == i ? 4 : dx * dx + dy * dy + dz * dz;
            const double inverse2 = 1 / squared, inverse6 = inverse2 * inverse2 * inverse2;
            const double push = squared < 1.75 * 1.75 ? 48 * inverse2 * inverse6 * (inverse6 - 0.5) : 0;
            f[0] += push * dx, f[1] += push * dy, f[2] += push * dz;
        }
        const double old[3] = {v[i], v[n + i], v[2 * n + i]};
#pragma unroll
        for (int k = 0; k < 3; k++) {
            const double kicked = old[k] + span * f[k];
            force[k * n + i] = f[k], v[k * n + i] = kicked, sum += kicked * kicked;
        }
    }
    accumulate(squares, sum);
}
__device__ double thermostat(double squares, int n) { return sqrt(1 + 0.05 * (0.2 * 3 * n / squares - 1)); }
/* It first applies the last step's thermostat. */
KERNEL kick_and_drift(Out64 r, Out64 v, In64 force, In64 squares, double dt, int s, int n) {
    CELL(n, 1);
    double place[3], speed[3], push[3];
#pragma unroll
    for (int k = 0; k < 3; k++) place[k] = r[k * n + x], speed[k] = v[k * n + x], push[k] = force[k * n + x];
    const double scale = s ? thermostat(squares[s], n) : 1;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const double kicked = scale * speed[k] + dt / 2 * push[k];
        v[k * n + x] = kicked, r[k * n + x] = place[k] + dt * kicked;
    }
}
KERNEL from_rows(In64 v, In64 squares, Out64 out, int n) {
    CELL(n, 1);
    const double scale = thermostat(*squares, n);
    for (int k = 0; k < 3; k++) out[3 * x + k] = scale * v[k * n + x];
}

/* One pass a cycle. A block of 256 threads steps 244 sites, four members at a time. It leaves the analysis as a shift
 * and a scale for each site, which the next cycle applies as it reads. */
KERNEL forecast(In64 state, In64 analysis, In64 observed, double dt, Out64 out, Out64 next, int s, int members, int n) {
    __shared__ double stages[2][4][256];
    const int t = threadIdx.x, site = (int)blockIdx.x * 244 + t - 8, i = (site + n) % n;
    const int left2 = max(t - 2, 0), left = max(t - 1, 0), right = min(t + 1, 255);
    const bool writes = t >= 8 && t < 252 && site < n;
    const double shift = s ? analysis[i] : 0, scale = s ? analysis[n + i] : 1;
    double sum = 0, squares = 0;
    for (int first = 0; first < members; first += 4) {
        double start[4], trial[4], total[4] = {};
#pragma unroll
        for (int m = 0; m < 4; m++) trial[m] = start[m] = shift + scale * state[min(first + m, members - 1) * n + i];
#pragma unroll
        for (int stage = 0; stage < 4; stage++) {
#pragma unroll
            for (int m = 0; m < 4; m++) stages[stage % 2][m][t] = trial[m];
            __syncthreads();
#pragma unroll
            for (int m = 0; m < 4; m++) {
                const double *a = stages[stage % 2][m], k = (a[right] - a[left2]) * a[left] - trial[m] + 8;
                total[m] += (stage % 3 ? 2 : 1) * k, trial[m] = start[m] + (stage < 2 ? dt / 2 : dt) * k;
            }
        }
#pragma unroll
        for (int m = 0; m < 4; m++)
            if (writes && first + m < members) {
                const double value = start[m] + dt * (1.0 / 6) * total[m];
                out[(first + m) * n + i] = value, sum += value, squares += value * value;
            }
    }
    if (!writes) return;
    const double mean = sum / members, variance = (squares - sum * mean) / (members - 1), gain = variance / (variance + 4);
    const double spread = 1.05 * sqrt(1 - gain);
    next[i] = mean + gain * (observed[i] - mean) - spread * mean, next[n + i] = spread;
}
KERNEL analyse(Out64 state, In64 analysis, int members, int n) {
    CELL(n, members);
    state[y * n + x] = analysis[x] + analysis[n + x] * state[y * n + x];
}
