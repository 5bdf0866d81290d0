// The index of the centre nearest to each point, as in k-means.
function (points, centres) {
    const point = points[this.thread.x];
    let best = 0, shortest = Infinity;
    for (let c = 0; c < centres.length; c++) {
        let distance = 0;
        for (let f = 0; f < point.length; f++) {
            const difference = point[f] - centres[c][f];
            distance += difference * difference;
        }
        if (distance < shortest) {
            shortest = distance;
            best = c;
        }
    }
    return best;
}
