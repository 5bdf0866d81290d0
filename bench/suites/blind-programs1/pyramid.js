// Brings out the faint detail of a picture of bytes, at each level of its Laplacian pyramid.
const BINOMIAL = [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16];

function (picture, levels) {
    function enhance(fine, levels) {
        if (levels === 0) return fine;
        const w = fine[0].length, h = fine.length, output = [w, h];
        const shrink = gpu.createKernel(function (a) {
            const { x, y } = this.thread;
            let sum = 0;
            for (let i = 0; i < 5; i++)
                for (let j = 0; j < 5; j++) sum += BINOMIAL[i] * BINOMIAL[j] * a[2 * y + i - 2][2 * x + j - 2];
            return sum;
        }, { output: [Math.ceil(w / 2), Math.ceil(h / 2)], bounds: "clamp" });
        const expand = gpu.createKernel(function (a) {
            const { x, y } = this.thread;
            const left = Math.floor(x / 2), right = Math.ceil(x / 2), up = Math.floor(y / 2), down = Math.ceil(y / 2);
            return (a[up][left] + a[up][right] + a[down][left] + a[down][right]) / 4;
        }, { output, bounds: "clamp" });
        const subtract = gpu.createKernel(function (a, b) {
            const { x, y } = this.thread;
            return a[y][x] - b[y][x];
        }, { output });
        const addBoosted = gpu.createKernel(function (base, detail) {
            const { x, y } = this.thread;
            return base[y][x] + 64 * detail[y][x] / (32 + Math.abs(detail[y][x]));
        }, { output });

        const coarse = shrink(fine), detail = subtract(fine, expand(coarse));
        return addBoosted(expand(enhance(coarse, levels - 1)), detail);
    }

    const toBytes = gpu.createKernel(function (a) {
        return Math.round(Math.min(Math.max(a[this.thread.y][this.thread.x], 0), 255));
    }, { output: [picture[0].length, picture.length], type: "uint8" });
    return toBytes(enhance(picture, levels));
}
