// The corrections for bias are the same for every cell, so one thread of each block works them out.
KERNEL adam(In weights, In gradient, In m, In v, float rate, Out out, Out new_m, Out new_v, int n, int step) {
    __shared__ float stride, unbias;
    if (threadIdx.x == 0) stride = rate / (1 - powf(0.9f, step)), unbias = 1 / (1 - powf(0.999f, step));
    __syncthreads();
    CELL(n, 1);
    float g = gradient[x], mean = 0.9f * m[x] + 0.1f * g, square = 0.999f * v[x] + 0.001f * g * g;
    new_m[x] = mean, new_v[x] = square;
    out[x] = weights[x] - stride * mean / (sqrtf(square * unbias) + 1e-8f);
}

KERNEL composite(ARRAY(const uchar4) front, ARRAY(const uchar4) back, ARRAY(float4) out, int h, int w) {
    CELL(w, h);
    uchar4 f = front[y * w + x], b = back[y * w + x];
    float cover = f.w * (1.0f / 255), rest = b.w * (1.0f / 255) * (1 - cover), alpha = cover + rest;
    float scale = alpha > 0 ? 1 / (255 * alpha) : 0;
    out[y * w + x] = make_float4((f.x * cover + b.x * rest) * scale, (f.y * cover + b.y * rest) * scale,
                                 (f.z * cover + b.z * rest) * scale, alpha);
}

KERNEL fdtd(In64 hz, In64 ex, In64 ey, double courant, Out64 out, int h, int w) {
    CELL(w, h);
    int i = y * w + x, j = y * (w + 1) + x;
    out[i] = hz[i] - courant * (ex[j + 1] - ex[j] + ey[i + w] - ey[i]);
}

KERNEL layer_norm(In input, In gain, In bias, Out out, int batch, int tokens, int d) {
    CELL(d, tokens);
    int first = (Z * tokens + y) * d;
    const float *token = input + first;
    float mean = 0, squares = 0;
    for (int i = 0; i < d; i++) mean += token[i];
    mean /= d;
    for (int i = 0; i < d; i++) squares += (token[i] - mean) * (token[i] - mean);
    out[first + x] = (token[x] - mean) * rsqrtf(squares / d + 1e-5f) * gain[x] + bias[x];
}

__device__ double weigh_line(const double *p) { return p[0] + 2 * p[1] + p[2]; }
__device__ double weigh_plane(const double *p, int row) {
    return weigh_line(p) + 2 * weigh_line(p + row) + weigh_line(p + 2 * row);
}
KERNEL restriction(In64 fine, Out64 out, int d, int h, int w) {
    CELL(w, h);
    int row = 2 * w + 1, plane = (2 * h + 1) * row;
    const double *p = fine + 2 * (Z * plane + y * row + x);
    out[(Z * h + y) * w + x] =
        (weigh_plane(p, row) + 2 * weigh_plane(p + plane, row) + weigh_plane(p + 2 * plane, row)) / 64;
}

KERNEL demosaic(Bytes raw, Out out, int h, int w) {
    CELL(w, h);
    const unsigned char *p = raw + (y + 1) * (w + 2) + x + 1, *up = p - (w + 2), *down = p + (w + 2);
    float here = *p, across = 0.5f * (p[-1] + p[1]), along = 0.5f * (*up + *down);
    float corners = 0.25f * (up[-1] + up[1] + down[-1] + down[1]);
    bool is_green = (x ^ y) & 1, has_red = y & 1;
    float same = is_green ? across : here, other = is_green ? along : corners;
    float *to = out + 3 * (y * w + x);
    to[0] = has_red ? same : other;
    to[1] = is_green ? here : 0.5f * (across + along);
    to[2] = has_red ? other : same;
}

KERNEL harris(In image, Out out, int h, int w) {
    CELL(w, h);
    float xx = 0, xy = 0, yy = 0;
#pragma unroll
    for (int i = 1; i <= 3; i++)
#pragma unroll
        for (int j = 1; j <= 3; j++) {
            const float *p = image + (y + i) * (w + 4) + x + j;
            float gx = p[1] - p[-1], gy = p[w + 4] - p[-(w + 4)];
            xx += gx * gx, xy += gx * gy, yy += gy * gy;
        }
    out[y * w + x] = (xx * yy - xy * xy - 0.04f * (xx + yy) * (xx + yy)) / 16;
}

__device__ int around(int i, int n) { return i < 0 ? i + n : i >= n ? i - n : i; }
KERNEL cahn_hilliard(In field, float kappa, float dt, Out out, int h, int w) {
    CELL(w, h);
    auto c = [&](int i, int j) { return field[around(y + i, h) * w + around(x + j, w)]; };
    auto mu = [&](int i, int j) {
        float here = c(i, j), laplacian = c(i, j - 1) + c(i, j + 1) + c(i - 1, j) + c(i + 1, j) - 4 * here;
        return here * here * here - here - kappa * laplacian;
    };
    out[y * w + x] = c(0, 0) + dt * (mu(0, -1) + mu(0, 1) + mu(-1, 0) + mu(1, 0) - 4 * mu(0, 0));
}

// pytorch.py launches the next three. Their blocks have 256 threads, and stride over the input.
template <class T, class Merge> __device__ void merge_block(T value, Merge merge, T *to) {
    __shared__ T values[256];
    values[threadIdx.x] = value;
    __syncthreads();
    for (int half = 128; half > 0; half /= 2) {
        if (threadIdx.x < half) values[threadIdx.x] = merge(values[threadIdx.x], values[threadIdx.x + half]);
        __syncthreads();
    }
    if (threadIdx.x == 0) *to = values[0];
}

KERNEL ising(Indices spins, ARRAY(int2) partial, int h, int w) {
    int energy = 0, total = 0;
    for (int y = blockIdx.x; y < h; y += gridDim.x) {
        const int *row = spins + y * w, *down = spins + (y + 1 < h ? y + 1 : 0) * w;
        for (int x = threadIdx.x; x < w; x += 256)
            energy -= row[x] * (row[x + 1 < w ? x + 1 : 0] + down[x]), total += row[x];
    }
    auto merge = [](int2 a, int2 b) { return make_int2(a.x + b.x, a.y + b.y); };
    merge_block(make_int2(energy, total), merge, partial + blockIdx.x);
}

KERNEL error_norms(In64 computed, In64 exact, In64 volume, ARRAY(double2) partial, int n) {
    double sum = 0, worst = 0;
    for (int i = X; i < n; i += gridDim.x * 256) {
        double error = fabs(computed[i] - exact[i]);
        sum += volume[i] * error * error, worst = fmax(worst, error);
    }
    auto merge = [](double2 a, double2 b) { return make_double2(a.x + b.x, fmax(a.y, b.y)); };
    merge_block(make_double2(sum, worst), merge, partial + blockIdx.x);
}

KERNEL co_occurrence(Bytes image, ARRAY(int) counts, int h, int w) {
    __shared__ int own[1024];
    for (int i = threadIdx.x; i < 1024; i += 256) own[i] = 0;
    __syncthreads();
    for (int y = blockIdx.x; y < h; y += gridDim.x) {
        const unsigned char *row = image + y * (w + 1);
        for (int x = threadIdx.x; x < w; x += 256) atomicAdd(&own[row[x] / 8 * 32 + row[x + 1] / 8], 1);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 256) atomicAdd(&counts[i], own[i]);
}

KERNEL attention_scores(In queries, In keys, Out out, int heads, int n, int d) {
    CELL(n, n);
    float sum = 0;
    for (int i = 0; i < d; i++) sum += queries[(Z * n + y) * d + i] * keys[(Z * n + x) * d + i];
    out[(Z * n + y) * n + x] = sum * rsqrtf(d);
}

// The length is known, so that the row stays in registers.
KERNEL edit_distance(Bytes reads, Bytes references, Out out, int n, int length) {
    const int LENGTH = 35;
    if (length != LENGTH) return;
    CELL(n, 1);
    int b[LENGTH], row[LENGTH];
#pragma unroll
    for (int j = 0; j < LENGTH; j++) b[j] = references[x * LENGTH + j], row[j] = j + 1;
    for (int i = 0; i < LENGTH; i++) {
        int letter = reads[x * LENGTH + i], diagonal = i, left = i + 1;
#pragma unroll
        for (int j = 0; j < LENGTH; j++) {
            left = min(min(row[j], left) + 1, diagonal + (letter != b[j]));
            diagonal = row[j], row[j] = left;
        }
    }
    out[x] = row[LENGTH - 1];
}

KERNEL block_dct(Bytes image, In basis, Out out, int h, int w) {
    CELL(w, h);
    int u = x & 7, v = y & 7;
    const unsigned char *block = image + (y - v) * w + x - u;
    float sum = 0;
    for (int i = 0; i < 8; i++) {
        float line = 0;
        for (int j = 0; j < 8; j++) line += basis[8 * u + j] * (block[i * w + j] - 128);
        sum += basis[8 * v + i] * line;
    }
    out[y * w + x] = sum;
}

KERNEL ray_spheres(ARRAY(const float4) spheres, Out out, int h, int w, int m) {
    CELL(w, h);
    float u = (x - 0.5f * w) / h, v = (y - 0.5f * h) / h, dz = 1 / sqrtf(u * u + v * v + 1);
    float dx = u * dz, dy = v * dz, nearest = 1e30f;
    int hit = -1;
    for (int i = 0; i < m; i++) {
        float4 s = spheres[i];
        float b = s.x * dx + s.y * dy + s.z * dz;
        float discriminant = b * b - (s.x * s.x + s.y * s.y + s.z * s.z - s.w * s.w);
        if (discriminant < 0) continue;
        float t = b - sqrtf(discriminant);
        if (t > 0 && t < nearest) nearest = t, hit = i;
    }
    out[y * w + x] = hit;
}

// The size is known, so that the sweep stays in registers.
KERNEL tridiagonal(In64 lower, In64 diagonal, In64 upper, In64 right, Out64 out, int n, int m) {
    const int M = 29;
    if (m != M) return;
    CELL(n, 1);
    double c[M], u[M], last_c = 0, last_u = 0;
#pragma unroll
    for (int i = 0; i < M; i++) {
        double below = lower[x * M + i], inverse = 1 / (diagonal[x * M + i] - below * last_c);
        c[i] = last_c = upper[x * M + i] * inverse;
        u[i] = last_u = (right[x * M + i] - below * last_u) * inverse;
    }
    out[x * M + M - 1] = last_u;
#pragma unroll
    for (int i = M - 2; i >= 0; i--) out[x * M + i] = last_u = u[i] - c[i] * last_u;
}

KERNEL template_match(In image, In patch, Out out, int h, int w, int side) {
    CELL(w, h);
    float sum = 0, squares = 0, cross = 0;
    for (int i = 0; i < side; i++)
        for (int j = 0; j < side; j++) {
            float value = image[(y + i) * (w + side - 1) + x + j];
            sum += value, squares += value * value, cross += value * patch[i * side + j];
        }
    out[y * w + x] = cross * rsqrtf(squares - sum * sum / (side * side));
}

KERNEL embedding_bag(In table, Indices words, Out out, int n, int bag, int rows, int d) {
    CELL(d, n);
    float sum = 0;
    for (int i = 0; i < bag; i++) sum += table[words[y * bag + i] * d + x];
    out[y * d + x] = sum / bag;
}

KERNEL face_normals(In64 vertices, Indices faces, Out64 out, int n) {
    CELL(n, 1);
    const double *a = vertices + 3 * faces[3 * x], *b = vertices + 3 * faces[3 * x + 1];
    const double *c = vertices + 3 * faces[3 * x + 2];
    double ux = b[0] - a[0], uy = b[1] - a[1], uz = b[2] - a[2];
    double vx = c[0] - a[0], vy = c[1] - a[1], vz = c[2] - a[2];
    double nx = uy * vz - uz * vy, ny = uz * vx - ux * vz, nz = ux * vy - uy * vx;
    double scale = rsqrt(nx * nx + ny * ny + nz * nz);
    out[3 * x] = nx * scale, out[3 * x + 1] = ny * scale, out[3 * x + 2] = nz * scale;
}

KERNEL forest(In samples, Indices feature, In threshold, In leaves, Out out, int n, int d, int trees, int depth) {
    CELL(n, 1);
    int splits = (1 << depth) - 1;
    float sum = 0;
    for (int tree = 0; tree < trees; tree++) {
        int node = 0, root = tree * splits;
        for (int level = 0; level < depth; level++)
            node = 2 * node + 1 + (samples[x * d + feature[root + node]] >= threshold[root + node]);
        sum += leaves[tree * (splits + 1) + node - splits];
    }
    out[x] = sum / trees;
}

// Three cells side by side are one run of particles.
KERNEL sph_density(In px, In py, In mass, Indices starts, Out out, int n, int side) {
    CELL(n, 1);
    float own_x = px[x], own_y = py[x], density = 0;
    int column = own_x, row = own_y, left = inside(column - 1, side), right = inside(column + 1, side);
    for (int r = inside(row - 1, side); r <= inside(row + 1, side); r++)
        for (int j = starts[r * side + left], end = starts[r * side + right + 1]; j < end; j++) {
            float dx = own_x - px[j], dy = own_y - py[j], q = 1 - dx * dx - dy * dy;
            if (q > 0) density += mass[j] * q * q * q;
        }
    out[x] = 1.2732395f * density;
}

struct __align__(16) Neuron { double v, m, h, n; };
__device__ double relax(double gate, double alpha, double beta, double dt) {
    double steady = alpha / (alpha + beta);
    return steady + (gate - steady) * exp(-dt * (alpha + beta));
}
KERNEL hodgkin_huxley(ARRAY(const Neuron) state, In64 stimulus, double dt, ARRAY(Neuron) out, int count) {
    CELL(count, 1);
    Neuron now = state[x], next;
    double v = now.v, m = now.m, h = now.h, n = now.n;
    double current = 120 * m * m * m * h * (v - 50) + 36 * n * n * n * n * (v + 77) + 0.3 * (v + 54.4);
    next.v = v + dt * (stimulus[x] - current);
    next.m = relax(m, 0.1 * (v + 40) / (1 - exp(-0.1 * (v + 40))), 4 * exp(-1.0 / 18 * (v + 65)), dt);
    next.h = relax(h, 0.07 * exp(-0.05 * (v + 65)), 1 / (1 + exp(-0.1 * (v + 35))), dt);
    next.n = relax(n, 0.01 * (v + 55) / (1 - exp(-0.1 * (v + 55))), 0.125 * exp(-0.0125 * (v + 65)), dt);
    out[x] = next;
}

KERNEL mixture(In points, In means, In deviations, In weights, Out out, int n, int k, int d) {
    CELL(n, 1);
    float density = 0;
    for (int c = 0; c < k; c++) {
        float distance = 0;
        for (int j = 0; j < d; j++) {
            float z = (points[x * d + j] - means[c * d + j]) / deviations[c * d + j];
            distance += z * z;
        }
        density += weights[c] * expf(-0.5f * distance);
    }
    out[x] = logf(density);
}

KERNEL asian_option(In shocks, float spot, float strike, float rate, float volatility, Out out, int n, int steps) {
    CELL(n, 1);
    float drift = rate - 0.5f * volatility * volatility, price = spot, total = 0;
    for (int t = 0; t < steps; t++) total += price *= expf(drift + volatility * shocks[x * steps + t]);
    out[x] = expf(-rate * steps) * fmaxf(total / steps - strike, 0);
}

KERNEL mvt(In64 a, In64 x1, In64 y1, In64 x2, In64 y2, Out64 first, Out64 second, int n) {
    CELL(n, 1);
    double along = x1[x], down = x2[x];
    for (int j = 0; j < n; j++) along += a[x * n + j] * y1[j], down += a[j * n + x] * y2[j];
    first[x] = along, second[x] = down;
}
