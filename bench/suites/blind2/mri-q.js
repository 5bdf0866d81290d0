// A Fourier sum over scattered samples of k-space, at each voxel of an MRI scan. It gives [real, imaginary].
function (voxels, k, magnitude) {
    const [x, y, z] = voxels[this.thread.x];
    let real = 0, imaginary = 0;
    for (let j = 0; j < k.length; j++) {
        const phase = 2 * Math.PI * (k[j][0] * x + k[j][1] * y + k[j][2] * z);
        real += magnitude[j] * Math.cos(phase);
        imaginary += magnitude[j] * Math.sin(phase);
    }
    return [real, imaginary];
}
