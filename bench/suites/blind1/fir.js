// A long signal through a filter with a finite impulse response.
function (signal, taps) {
    let sum = 0;
    for (let k = 0; k < taps.length; k++) sum += taps[k] * signal[this.thread.x + k];
    return sum;
}
