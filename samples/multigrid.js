// The potential of three charges in an earthed box, by multigrid V-cycles on a side of 2^levels - 1 cells.
//     gpucl run samples/multigrid.js 8 --precision double -o potential.png
const CHARGES = [[0.3, 0.35, 1], [0.65, 0.7, 0.7], [0.7, 0.3, -1]];

// How far u is from solving -laplacian(u) = f at one cell, with f already scaled by the spacing squared.
function defect(u, f, x, y) {
    return f[y][x] + u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x] - 4 * u[y][x];
}

const onGrid = (n, formula, settings) => gpu.createKernel(formula, { output: [n, n], bounds: "zero", ...settings });

function cycle(u, f) {
    const n = f.length, coarser = (n - 1) / 2;
    const smooth = onGrid(n, function (u, f) {
        const { x, y } = this.thread;
        return u[y][x] + 0.2 * defect(u, f, x, y);
    });
    const residual = onGrid(n, (u, f) => defect(u, f, this.thread.x, this.thread.y));
    const restrict = onGrid(coarser, function (r) {
        let sum = 0;
        for (let dy = -1; dy <= 1; dy++)
            for (let dx = -1; dx <= 1; dx++)
                sum += r[2 * this.thread.y + 1 + dy][2 * this.thread.x + 1 + dx] / ((1 + dx * dx) * (1 + dy * dy));
        return sum;
    });
    const correct = onGrid(n, function (u, error) {
        const { x, y } = this.thread, left = (x - 1) >> 1, right = x >> 1, below = (y - 1) >> 1, above = y >> 1;
        return u[y][x] + (error[below][left] + error[below][right] + error[above][left] + error[above][right]) / 4;
    });

    u = smooth(smooth(u, f), f);
    if (n > 1) u = correct(u, cycle(onGrid(coarser, () => 0)(), restrict(residual(u, f))));
    return smooth(smooth(u, f), f);
}

function (levels) {
    const n = 2 ** levels - 1, spacing = 1 / (n + 1);
    const f = onGrid(n, function () {
        let density = 0;
        for (const [x, y, charge] of CHARGES) {
            const distance = Math.hypot((this.thread.x + 1) * spacing - x, (this.thread.y + 1) * spacing - y);
            density += charge * Math.exp(-((distance / 0.05) ** 2));
        }
        return 500 * density * spacing * spacing;
    })();
    const worstDefect = onGrid(n, (u, f) => Math.abs(defect(u, f, this.thread.x, this.thread.y)), { reduce: "max" });
    const paint = onGrid(n, function (u) {
        const v = u[this.thread.y][this.thread.x], high = Math.max(v, 0) / 2, low = Math.max(-v, 0) / 2;
        const shade = 0.9 + 0.1 * Math.cos(40 * v);
        this.color(shade - low, shade - 0.6 * (high + low), shade - high);
    }, { graphical: true });

    let u = onGrid(n, () => 0)();
    const first = worstDefect(u, f);
    for (let cycles = 1, left = 1; left > 1e-9; cycles++) {
        if (cycles > 20) throw new Error("no convergence: this tolerance needs --precision double");
        u = cycle(u, f);
        left = worstDefect(u, f) / first;
        console.log(`cycle ${cycles}: the defect is down to ${left.toExponential(1)}`);
    }
    return paint(u);
}
