// A tomogram, by back-projecting a sinogram of parallel beams.
function (sinogram, cosines, sines) {
    const x = this.thread.x - (this.output.x - 1) / 2, y = this.thread.y - (this.output.y - 1) / 2;
    const middle = (sinogram[0].length - 1) / 2;
    let sum = 0;
    for (let view = 0; view < sinogram.length; view++) {
        const t = x * cosines[view] + y * sines[view] + middle;
        const bin = Math.floor(t), part = t - bin;
        sum += (1 - part) * sinogram[view][bin] + part * sinogram[view][bin + 1];
    }
    return sum * Math.PI / sinogram.length;
}
