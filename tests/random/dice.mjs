/** Seeded choices: one seed gives the same kernel on every machine. */
export class Dice {
    /** @param {number} seed */
    constructor(seed) {
        this.state = Math.imul(seed, 0x2c1b3c6d) ^ 0x5bd1e995;
    }

    /** From 0 up to but not including 1. */
    fraction() {
        this.state = (this.state + 0x9e3779b9) | 0;
        let bits = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
        bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
        return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
    }

    /** @param {number} probability */
    chance(probability) {
        return this.fraction() < probability;
    }

    /** @param {number} low @param {number} high included */
    between(low, high) {
        return low + Math.floor(this.fraction() * (high - low + 1));
    }

    /** @template T @param {readonly T[]} items */
    pick(items) {
        return items[this.between(0, items.length - 1)];
    }

    /** @template T @param {readonly T[]} items */
    shuffled(items) {
        const keyed = items.map((item) => ({ item, key: this.fraction() }));
        return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
    }

    /**
     * Calls one of the makers, each as often as its weight says. A weight of false is 0.
     * @template T @param {[number | false, () => T][]} choices
     */
    choose(choices) {
        let mark = this.fraction() * choices.reduce((sum, [weight]) => sum + Number(weight), 0);
        const [, make] = choices.find(([weight]) => (mark -= Number(weight)) < 0) ?? choices[0];
        return make();
    }
}

/** @template T @param {number} count @param {(index: number) => T} make */
export function times(count, make) {
    const items = [];
    for (let index = 0; index < count; index++) items.push(make(index));
    return items;
}

/** @param {number[]} numbers */
export const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
