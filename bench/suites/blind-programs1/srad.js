// Speckle-reducing anisotropic diffusion of a picture of bytes. The speckle's scale is measured at each step.
function (picture, lambda, steps) {
    const output = [picture[0].length, picture.length], pixels = output[0] * output[1];
    const decompress = gpu.createKernel(function (picture) {
        return Math.exp(picture[this.thread.y][this.thread.x] / 255);
    }, { output });
    const total = gpu.createKernel(function (a) {
        return a[this.thread.y][this.thread.x];
    }, { output, reduce: "sum" });
    const totalSquares = gpu.createKernel(function (a) {
        return a[this.thread.y][this.thread.x] ** 2;
    }, { output, reduce: "sum" });
    const diffusivity = gpu.createKernel(function (a, sum, squares) {
        const { x, y } = this.thread;
        const mean = sum / pixels, q0 = (squares / pixels - mean * mean) / (mean * mean);
        const here = a[y][x];
        const n = a[y - 1][x] - here, s = a[y + 1][x] - here, w = a[y][x - 1] - here, e = a[y][x + 1] - here;
        const gradient = (n * n + s * s + w * w + e * e) / (here * here), laplacian = (n + s + w + e) / here;
        const q = (gradient / 2 - laplacian * laplacian / 16) / (1 + laplacian / 4) ** 2;
        return Math.min(1 / (1 + (q - q0) / (q0 * (1 + q0))), 1);
    }, { output, bounds: "clamp" });
    const diffuse = gpu.createKernel(function (a, c) {
        const { x, y } = this.thread;
        const here = a[y][x];
        const flow = c[y][x] * (a[y - 1][x] - here) + c[y + 1][x] * (a[y + 1][x] - here) +
                     c[y][x] * (a[y][x - 1] - here) + c[y][x + 1] * (a[y][x + 1] - here);
        return here + lambda / 4 * flow;
    }, { output, bounds: "clamp" });

    let image = decompress(picture);
    for (let s = 0; s < steps; s++) image = diffuse(image, diffusivity(image, total(image), totalSquares(image)));
    return image;
}
