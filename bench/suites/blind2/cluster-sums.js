// The sum of the points in each cluster, as in k-means. The sub-kernel clusterOf picks the bin.
function clusterOf(labels, i) {
    return labels[i];
}

function (points, labels) {
    clusterOf(labels, this.thread.x);
    return points[this.thread.x];
}
