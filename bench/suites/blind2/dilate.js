// A gray picture of bytes, dilated by a disc. Run with --bounds zero.
const RADIUS = 3;

function (image) {
    let brightest = 0;
    for (let dy = -RADIUS; dy <= RADIUS; dy++) {
        for (let dx = -RADIUS; dx <= RADIUS; dx++) {
            if (dx * dx + dy * dy <= RADIUS * RADIUS) {
                brightest = Math.max(brightest, image[this.thread.y + dy][this.thread.x + dx]);
            }
        }
    }
    return brightest;
}
