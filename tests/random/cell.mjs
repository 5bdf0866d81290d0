/**
 * What a kernel calls `$` while node evaluates it: the dialect's departures from JavaScript, and a watch for
 * values on which back ends are free to differ.
 * @import {Input} from "./inputs.mjs"
 * @import {Settings} from "./scope.mjs"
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
        const value = Number.isNaN(offset) ? 0 : this.input.values[offset];
        return this.input.type === "bool" ? value !== 0 : value;
    }

    *[Symbol.iterator]() {
        for (let i = 0; i < this.length; i++) yield this.element(this.offset + i * this.strides[this.axis]);
    }
}

export class Cell {
    /** @param {Settings} settings @param {Record<string, unknown>} constants */
    constructor(settings, constants) {
        const [x, y = 1, z = 1] = settings.extent;
        this.settings = settings;
        this.constants = constants;
        this.output = { x, y, z };
        this.thread = { x: 0, y: 0, z: 0 };
        this.iterationCount = 0;
        /** What each helper last returned. @type {Record<string, number | undefined>} */
        this.returned = {};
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

    /** @param {number} iterations of one loop, since it was entered */
    iteration(iterations) {
        const { maxIterations } = this.settings;
        if (++this.iterationCount > MOST_ITERATIONS) throw new RangeError("the kernel runs for too long");
        if (maxIterations > 0 && iterations > maxIterations) throw FAILS;
    }

    /** @param {string} name @param {(...values: unknown[]) => number} helper */
    helper(name, helper) {
        return (/** @type {unknown[]} */ ...values) => (this.returned[name] = helper(...values));
    }

    /** An index into a local array. @param {number} subscript @param {number} length */
    slot(subscript, length) {
        const index = Math.trunc(subscript);
        if (!(index >= 0 && index < length)) throw FAILS;
        return index;
    }

    /** An index into an input, or NaN to read 0. @param {number} subscript @param {number} length */
    index(subscript, length) {
        const index = Math.trunc(subscript);
        const { bounds } = this.settings;
        if (index >= 0 && index < length) return index;
        if (bounds === "error") throw FAILS;
        if (bounds === "zero") return NaN;
        if (Number.isNaN(index)) return 0;
        if (bounds === "clamp") return index < 0 ? 0 : length - 1;
        if (!Number.isFinite(index)) throw UNDECIDED;
        return ((index % length) + length) % length;
    }

    /** @param {View} view @param {number[]} subscripts */
    read(view, ...subscripts) {
        let { offset, axis } = view;
        for (const subscript of subscripts)
            offset += this.index(subscript, view.input.shape[axis]) * view.strides[axis++];
        return view.element(offset);
    }

    /** @param {View} view of rank 3 @param {number} subscript */
    readFlat(view, subscript) {
        const [planes, rows, columns] = view.input.shape;
        const index = this.index(subscript, planes * rows * columns);
        return +this.read(view, index / (rows * columns), (index / columns) % rows, index % columns);
    }

    /**
     * Whether a row out of range fails at once or when it is read is left open.
     * @param {View} view @param {number} subscript
     */
    view(view, subscript) {
        if (this.settings.bounds === "error" && !(subscript > -1 && subscript < view.length)) throw UNDECIDED;
        return new View(
            view.input,
            view.axis + 1,
            view.offset + this.index(subscript, view.length) * view.strides[view.axis],
        );
    }
}
