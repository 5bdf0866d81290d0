// The mean of the embeddings of the words in each bag.
function (table, words) {
    const bag = words[this.thread.y];
    let sum = 0;
    for (let i = 0; i < bag.length; i++) sum += table[bag[i]][this.thread.x];
    return sum / bag.length;
}
