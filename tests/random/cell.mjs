/**
 * What a kernel calls `$` while node evaluates it: the dialect's departures from JavaScript, and a watch for
 * values on which back ends are free to differ.
 * @import {Input} from "./inputs.mjs"
 * @import {Output} from "./outputs.mjs"
 * @import {Bounds, Settings} from "./scope.mjs"
 *
 * @typedef {{re: number, im: number}} Pair
 * @typedef {{key: string, place: number, value: number, sign: number}} Update of a scatter
 */

/** Thrown to end a cell that fails the run, or whose value the dialect leaves open. */
export const FAILS = Symbol("fails");
export const UNDECIDED = Symbol("undecided");

const MOST_ITERATIONS = 3e6;

/**
 * Whether sums and products of such values are exact in any order.
 * @param {number} value @param {boolean} isSingle
 */
export const isCoarse = (value, isSingle) =>
    !Number.isFinite(value) ||
    (isSingle
        ? Math.abs(value) < 2 ** 15 && Number.isInteger(value * 2 ** 6)
        : Math.abs(value) < 2 ** 30 && Number.isInteger(value * 2 ** 16));

export class View {
    /**
     * @param {Input} input @param {number} axis the first that is still to be subscripted
     * @param {number} offset NaN outside the array
     */
    constructor(input, axis = 0, offset = input.layout?.offset ?? 0) {
        this.input = input;
        this.axis = axis;
        this.offset = offset;
        this.strides = input.layout?.strides ?? [];
        this.length = input.shape[axis];
    }

    /** @param {number} offset */
    element(offset) {
        const { type, values } = this.input;
        const at = (/** @type {number} */ place) => (Number.isNaN(place) ? 0 : values[place]);
        if (type === "pair") return { re: at(2 * offset), im: at(2 * offset + 1) };
        return type === "bool" ? at(offset) !== 0 : at(offset);
    }

    *[Symbol.iterator]() {
        for (let i = 0; i < this.length; i++) yield this.element(this.offset + i * this.strides[this.axis]);
    }
}

/** @param {Bounds[]} bounds @param {number} rank @param {number} axis counted from the outermost */
const modeOf = (bounds, rank, axis) => bounds[Math.min(rank - 1 - axis, bounds.length - 1)];

/**
 * An index into an input or scatter, or NaN for none.
 * @param {number} subscript @param {number} length @param {Bounds} mode
 */
function indexFor(subscript, length, mode) {
    const index = Math.trunc(subscript);
    if (index >= 0 && index < length) return index;
    if (mode === "error") throw FAILS;
    if (mode === "zero") return NaN;
    if (Number.isNaN(index)) return 0;
    if (mode === "clamp") return index < 0 ? 0 : length - 1;
    if (!Number.isFinite(index) || (mode === "mirror" && Math.abs(index) > 2 ** 53)) throw UNDECIDED;
    const period = mode === "wrap" ? length : 2 * length;
    const place = ((index % period) + period) % period;
    return place < length ? place : period - 1 - place;
}

/** The members of `Complex` that need not round. @param {(value: number) => number} real */
function complexFunctions(real) {
    /** @param {(a: Pair, b: Pair) => number[]} formula */
    const lifted =
        (formula) =>
        (/** @type {Pair | number} */ a, /** @type {Pair | number} */ b = 0) => {
            const [left, right] = [a, b].map((z) => (typeof z === "object" ? z : { re: z, im: 0 }));
            const [re, im] = formula(left, right).map(real);
            [left.re, left.im, right.re, right.im].forEach(real);
            return { re, im };
        };
    return {
        add: lifted((a, b) => [a.re + b.re, a.im + b.im]),
        sub: lifted((a, b) => [a.re - b.re, a.im - b.im]),
        mul: lifted((a, b) => [real(a.re * b.re) - real(a.im * b.im), real(a.re * b.im) + real(a.im * b.re)]),
        neg: lifted((a) => [-a.re, -a.im]),
        conj: lifted((a) => [a.re, -a.im]),
    };
}

export class Cell {
    /** @param {Settings} settings @param {Record<string, unknown>} constants @param {Output[]} outputs */
    constructor(settings, constants, outputs) {
        const [x, y = 1, z = 1] = settings.extent;
        this.settings = settings;
        this.constants = constants;
        this.output = { x, y, z };
        this.thread = { x: 0, y: 0, z: 0 };
        this.iterationCount = 0;
        /** What each helper last returned. @type {Record<string, unknown>} */
        this.returned = {};
        /** @type {Update[]} */
        this.updates = [];
        this.outputs = outputs;
        this.Complex = complexFunctions((value) => this.real(value));
    }

    /** @param {number} value */
    real(value) {
        const { precision, math } = this.settings;
        const isSingle = precision === "single";
        if (
            math === "standard"
                ? !isCoarse(value, isSingle)
                : isSingle && !Object.is(Math.fround(value), +value)
        )
            throw UNDECIDED;
        return value;
    }

    /** @param {number} value */
    divisor(value) {
        if (value === 0) throw UNDECIDED;
        return value;
    }

    /** What a comparator returns. With a NaN, the order is the sort's to choose. @param {number} value */
    order(value) {
        if (!Number.isFinite(value)) throw UNDECIDED;
        return value;
    }

    /** @param {unknown} test */
    assert(test) {
        if (!test) throw FAILS;
    }

    /** Something with an array's methods. @param {View | unknown[]} array */
    items(array) {
        return array instanceof View ? [...array] : array;
    }

    /** @param {string} key @param {number[]} subscripts @param {number} value */
    update(key, subscripts, value, sign = 1) {
        const shape = this.outputs.find((output) => output.key === key)?.shape ?? [];
        const mode = (/** @type {number} */ axis) => modeOf(this.settings.bounds, shape.length, axis);
        const place = shape.reduce((sum, n, axis) => sum * n + indexFor(subscripts[axis], n, mode(axis)), 0);
        if (!Number.isNaN(place)) this.updates.push({ key, place, value, sign });
    }

    /** @param {number} iterations of one loop, since it was entered */
    iteration(iterations) {
        const { maxIterations } = this.settings;
        if (++this.iterationCount > MOST_ITERATIONS) throw new RangeError("the kernel runs for too long");
        if (maxIterations > 0 && iterations > maxIterations) throw FAILS;
    }

    /** @param {string} name @param {(...values: unknown[]) => unknown} helper */
    helper(name, helper) {
        return (/** @type {unknown[]} */ ...values) => {
            const result = helper(...values);
            this.returned[name] = typeof result === "object" ? { ...result } : result;
            return result;
        };
    }

    /** An index into a local array. @param {number} subscript @param {number} length */
    slot(subscript, length) {
        const index = Math.trunc(subscript);
        if (!(index >= 0 && index < length)) throw FAILS;
        return index;
    }

    /** @param {View} view @param {number} axis */
    mode({ input }, axis) {
        return modeOf(input.bounds ?? this.settings.bounds, input.shape.length, axis);
    }

    /** @param {View} view @param {number[]} subscripts */
    read(view, ...subscripts) {
        let { offset, axis } = view;
        for (const subscript of subscripts)
            offset +=
                indexFor(subscript, view.input.shape[axis], this.mode(view, axis)) * view.strides[axis++];
        return view.element(offset);
    }

    /** @param {View} view of rank 3 @param {number} subscript */
    readFlat(view, subscript) {
        const [planes, rows, columns] = view.input.shape;
        const index = indexFor(subscript, planes * rows * columns, this.mode(view, 2));
        if (Number.isNaN(index)) return 0;
        return +this.read(view, index / (rows * columns), (index / columns) % rows, index % columns);
    }

    /**
     * Whether a row out of range fails at once or when it is read is left open.
     * @param {View} view @param {number} subscript
     */
    view(view, subscript) {
        const mode = this.mode(view, view.axis);
        if (mode === "error" && !(subscript > -1 && subscript < view.length)) throw UNDECIDED;
        return new View(
            view.input,
            view.axis + 1,
            view.offset + indexFor(subscript, view.length, mode) * view.strides[view.axis],
        );
    }
}
