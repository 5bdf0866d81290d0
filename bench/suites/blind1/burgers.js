// One step of Burgers' equation on a ring, with Rusanov's flux.
function flux(left, right) {
    const speed = Math.max(Math.abs(left), Math.abs(right));
    return 0.25 * (left * left + right * right) - 0.5 * speed * (right - left);
}

function (u, courant) {
    const i = this.thread.x, n = u.length;
    return u[i] - courant * (flux(u[i], u[(i + 1) % n]) - flux(u[(i + n - 1) % n], u[i]));
}
