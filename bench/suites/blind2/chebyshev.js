// A Chebyshev series at many points, by Clenshaw's recurrence.
function (points, coefficients) {
    const x = points[this.thread.x];
    let b1 = 0, b2 = 0;
    for (let k = coefficients.length - 1; k > 0; k--) {
        const b = coefficients[k] + 2 * x * b1 - b2;
        b2 = b1;
        b1 = b;
    }
    return coefficients[0] + x * b1 - b2;
}
