// A wave that passes through two slits. It saves a picture every `every` steps, and returns the last one.
//     gpucl run samples/wave.js 480 320 700 100 -o wave.png
function (width, height, steps, every) {
    const output = [width, height];
    const courant2 = 0.4, wavelength = height / 16, border = 2 * wavelength;
    const frequency = 2 * Math.PI * Math.sqrt(courant2) / wavelength;

    function isWall(x, y) {
        const fromSlit = Math.abs(Math.abs(y - (height - 1) / 2) - 1.5 * wavelength);
        return Math.abs(x - width / 4) < 2 && fromSlit > wavelength / 3;
    }

    // Friction grows towards the edges, so that little comes back from them.
    const friction = gpu.createKernel(function () {
        const { x, y } = this.thread;
        const depth = Math.max(border - Math.min(x, y, width - 1 - x, height - 1 - y), 0) / border;
        return 0.1 * depth * depth;
    }, { output })();
    const laplacian = gpu.createKernel(function (u) {
        const { x, y } = this.thread;
        return (u[y][x - 1] + u[y][x + 1]) + (u[y - 1][x] + u[y + 1][x]) - 4 * u[y][x];
    }, { output, bounds: "zero" });
    const leapfrog = gpu.createKernel(function (u, before, curvature, drive) {
        const { x, y } = this.thread;
        if (isWall(x, y)) return 0;
        const force = courant2 * curvature[y][x] + (x === Math.floor(border) ? drive : 0);
        return u[y][x] + (1 - friction[y][x]) * (u[y][x] - before[y][x]) + force;
    }, { output });
    const paint = gpu.createKernel(function (u) {
        const { x, y } = this.thread, crest = Math.max(u[y][x], 0), trough = Math.max(-u[y][x], 0);
        if (isWall(x, y)) this.color(0, 0, 0);
        else this.color(1 - trough, 1 - 0.6 * (crest + trough), 1 - crest);
    }, { output, graphical: true });
    const asymmetry = gpu.createKernel(function (u) {
        const { x, y } = this.thread;
        return Math.abs(u[y][x] - u[height - 1 - y][x]);
    }, { output, reduce: "max" });

    let u = gpu.createKernel(() => 0, { output })(), before = u;
    for (let step = 1; step <= steps; step++) {
        [u, before] = [leapfrog(u, before, laplacian(u), 0.6 * Math.sin(frequency * step)), u];
        if (step % every === 0) gpu.save(`wave-${String(step).padStart(4, "0")}.png`, paint(u));
    }
    console.assert(asymmetry(u) < 1e-3, "the two slits must give a symmetric pattern");
    return paint(u);
}
