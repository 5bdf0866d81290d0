// One step of the Cahn-Hilliard equation for two phases that separate. Run with --bounds wrap.
function laplacian(f, y, x) {
    return f(y, x - 1) + f(y, x + 1) + f(y - 1, x) + f(y + 1, x) - 4 * f(y, x);
}

function (field, kappa, dt) {
    const c = (y, x) => field[y][x];
    const potential = (y, x) => c(y, x) ** 3 - c(y, x) - kappa * laplacian(c, y, x);
    const { x, y } = this.thread;
    return c(y, x) + dt * laplacian(potential, y, x);
}
