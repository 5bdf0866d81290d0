function () {
    if (this.thread.x === 3) console.log("last");
    return this.thread.x;
}
