// The density at each particle of a fluid in a plane. They are sorted into cells one smoothing length wide.
function (x, y, mass, starts, side) {
    const i = this.thread.x;
    const column = Math.floor(x[i]), row = Math.floor(y[i]);
    let density = 0;
    for (let r = Math.max(row - 1, 0); r <= Math.min(row + 1, side - 1); r++)
        for (let c = Math.max(column - 1, 0); c <= Math.min(column + 1, side - 1); c++) {
            const cell = r * side + c;
            for (let j = starts[cell]; j < starts[cell + 1]; j++) {
                const r2 = (x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2;
                if (r2 < 1) density += mass[j] * (1 - r2) ** 3;
            }
        }
    return 4 / Math.PI * density;
}
