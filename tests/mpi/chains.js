// Puts `a` through a chain of operations that the seed picks. Only the last may add, so every sum is exact.
function chain(a, seed, transforms) {
    let state = seed * 7919 + 1;
    const below = count => {
        state = state * 48271 % 2147483647;
        return Math.floor(state / 16) % count;
    };
    const axisOf = a => below(a.shape.length) - below(2) * a.shape.length;
    const sizeOf = a => a.shape.reduce((product, length) => product * length, 1);

    function slice(a) {
        const axis = below(a.shape.length), length = a.shape[axis];
        const step = [1, 1, 2, 3, -1, -2, 7][below(7)];
        const ends = [below(1 + Math.floor(length / 3)), length - below(1 + Math.floor(length / 3))];
        if (below(20) === 0) return gpu.slice(a, axis, ends[0], ends[0] + below(2));
        return gpu.slice(a, axis, ends[step > 0 ? 0 : 1], ends[step > 0 ? 1 : 0], step);
    }

    function transpose(a) {
        const axes = [];
        for (let i = 0; i < a.shape.length; i++) {
            const other = below(i + 1);
            axes.push(i);
            axes[i] = axes[other];
            axes[other] = i;
        }
        return gpu.transpose(a, axes);
    }

    function reshape(a) {
        const shape = [];
        let left = sizeOf(a);
        for (let count = below(4); count > 0; count--) {
            let length = 1 + below(12);
            while (left % length !== 0) length--;
            shape.push(length);
            left /= length;
        }
        return gpu.reshape(a, below(2) ? [...shape, -1] : [left, ...shape]);
    }

    // The mask is a list, or else a line of the array.
    function compress(a) {
        if (below(2) && sizeOf(a) > 0) {
            const rows = gpu.reshape(a, [a.length, -1]);
            return gpu.compress(gpu.transpose(rows)[below(rows.shape[1])], a);
        }
        const mask = [], odds = below(5);
        for (let i = 0; i < a.length; i++) mask.push(below(4) < odds ? 1 : 0);
        return gpu.compress(mask, a);
    }

    const row = a => a.shape.length > 1 && a.length > 0 ? a[below(a.length)] : a;
    const along = operation => a => operation(a, axisOf(a));
    const exact = [slice, slice, transpose, transpose, row, reshape, compress, along(gpu.sort), along(gpu.argsort),
                   along(gpu.cummin), along(gpu.cummax)];

    function element(a) {
        while (a.shape.length > 1) a = a[below(Math.max(a.length, 1))];
        return a[below(Math.max(a.length, 1))];
    }

    for (let count = below(3); count > 0; count--) a = exact[below(7)](a);
    if (transforms) {
        const axes = [];
        for (let count = below(4); count > 0; count--) axes.push(axisOf(a));
        return below(2) ? gpu.fft(a, axes) : gpu.ifft(a, axes);
    }
    return [...exact, along(gpu.cumsum), along(gpu.cumsum), element][below(exact.length + 3)](a);
}
