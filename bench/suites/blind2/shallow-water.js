// One Lax-Friedrichs step of shallow water on a torus. Two sub-kernels give the momenta.
const G = 9.81;

function mean(a, x, y) {
    return 0.25 * (a[y][x - 1] + a[y][x + 1] + a[y - 1][x] + a[y + 1][x]);
}

function along(h, m, x, y) {
    return m[y][x] * m[y][x] / h[y][x] + 0.5 * G * h[y][x] * h[y][x];
}

function across(h, hu, hv, x, y) {
    return hu[y][x] * hv[y][x] / h[y][x];
}

function momentumX(h, hu, hv, x, y, ratio) {
    return mean(hu, x, y) - 0.5 * ratio * (along(h, hu, x + 1, y) - along(h, hu, x - 1, y)
                                           + across(h, hu, hv, x, y + 1) - across(h, hu, hv, x, y - 1));
}

function momentumY(h, hu, hv, x, y, ratio) {
    return mean(hv, x, y) - 0.5 * ratio * (across(h, hu, hv, x + 1, y) - across(h, hu, hv, x - 1, y)
                                           + along(h, hv, x, y + 1) - along(h, hv, x, y - 1));
}

function (h, hu, hv, ratio) {
    const { x, y } = this.thread;
    momentumX(h, hu, hv, x, y, ratio);
    momentumY(h, hu, hv, x, y, ratio);
    return mean(h, x, y) - 0.5 * ratio * (hu[y][x + 1] - hu[y][x - 1] + hv[y + 1][x] - hv[y - 1][x]);
}
