function (a) {
    return a[this.thread.x + 1];
}
