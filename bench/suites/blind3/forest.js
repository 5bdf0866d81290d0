// The mean prediction of a forest of full decision trees. The children of node i are 2i + 1 and 2i + 2.
function (samples, feature, threshold, leaves) {
    const sample = samples[this.thread.x], splits = feature[0].length;
    let sum = 0;
    for (let tree = 0; tree < leaves.length; tree++) {
        let node = 0;
        while (node < splits)
            node = sample[feature[tree][node]] < threshold[tree][node] ? 2 * node + 1 : 2 * node + 2;
        sum += leaves[tree][node - splits];
    }
    return sum / leaves.length;
}
