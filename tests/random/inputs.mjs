/**
 * Arguments and constants, made as the kernel asks for them.
 * @import {Dice} from "./dice.mjs"
 * @import {Axis, Bounds, Scope} from "./scope.mjs"
 * @import {ValueType} from "./tree.mjs"
 *
 * @typedef {keyof typeof ELEMENTS} Element
 * @typedef {object} Input
 * @property {string} key its bare name
 * @property {string} name how the kernel refers to it
 * @property {ValueType} type
 * @property {number[]} shape empty for a number
 * @property {Axis[]} [axes] along which it was first read
 * @property {number[]} values a number's value in each run, or an array's memory, with two for each pair
 * @property {Bounds[]} [bounds] its own
 * @property {{element: Element, strides: number[], offset: number}} [layout] of an array
 */
import { product, times } from "./dice.mjs";
import { newName } from "./scope.mjs";

/** In the order of gpucl_type. */
export const ELEMENTS = {
    float32: Float32Array,
    float64: Float64Array,
    bool: Uint8Array,
    int8: Int8Array,
    uint8: Uint8Array,
    int16: Int16Array,
    uint16: Uint16Array,
    int32: Int32Array,
    uint32: Uint32Array,
    int64: BigInt64Array,
    float16: Uint16Array,
    uint64: BigUint64Array,
    complex64: Float32Array,
    complex128: Float64Array,
};

/** In the order of gpucl_bounds. */
export const BOUNDS = /** @type {const} */ (["error", "zero", "clamp", "wrap", "mirror"]);

/** @type {Element[]} */
export const INTEGER_ELEMENTS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"];

/** A whole number is a literal, then exact, then loose, as it keeps changing. */
export const MOST_RUNS = 4;

/** The gap between the float16 numbers around `value`. @param {number} value */
export const halfStep = (value) => 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -14) - 10);

/** @param {number} value */
function roundToHalf(value) {
    if (!(Math.abs(value) < 65520)) return value * Infinity;
    // Adding so much leaves no bits below the step, and rounds to even.
    const shift = halfStep(value) * 2 ** 52;
    return Math.sign(value) * (Math.abs(value) + shift - shift);
}

/**
 * What an array of `element` holds once a number is stored in it, to the nearest double.
 * @param {Element} element @returns {(value: number) => number}
 */
export function converter(element) {
    if (element === "bool") return (value) => (value ? 1 : 0);
    if (element === "float16") return roundToHalf;
    const box = new ELEMENTS[element](1);
    const isLong = element.endsWith("int64");
    return (value) => {
        box[0] = isLong ? BigInt(Number.isFinite(value) ? Math.trunc(value) : 0) : value;
        return Number(box[0]);
    };
}

/** @param {Dice} dice @param {boolean} mayFail @returns {Bounds[]} */
export const anyBounds = (dice, mayFail) =>
    times(dice.pick([1, 1, 1, 2, 3]), () =>
        mayFail && dice.chance(0.3) ? "error" : dice.pick(BOUNDS.slice(1)),
    );

/** @param {Scope} scope */
export function wholeValue({ dice, draft }) {
    if (!dice.chance(draft.wildness)) return dice.between(-4, 9);
    const edge = 2 ** dice.pick([7, 8, 15, 16, 24, 24, 30, 31, 31, 32, 32, 40, 52, 53]);
    const size = dice.chance(0.7) ? edge + dice.between(-2, 2) : dice.between(0, edge);
    return Math.min(size, 2 ** 53) * dice.pick([1, 1, -1]) + 0;
}

/** @param {Scope} scope */
export function realValue({ dice, draft }) {
    if (dice.chance(draft.wildness / 4)) {
        const extremes = draft.isExact ? [] : [1e300, -1e19, 5e-324, 2 ** 31 + 0.5, 0.49999999999999994];
        return dice.pick([NaN, Infinity, -Infinity, -0, ...extremes]);
    }
    return draft.isExact || dice.chance(0.4) ? dice.between(-12, 12) / 4 : (dice.fraction() - 0.4) * 10;
}

/** @param {Scope} scope @param {ValueType} type */
const anyValue = (scope, type) =>
    type === "bool" ? scope.dice.between(0, 1) : type === "whole" ? wholeValue(scope) : realValue(scope);

/** @param {Scope} scope @param {Omit<Input, "key" | "name">} fields */
function addInput(scope, fields) {
    const isArgument = scope.seesArguments && scope.dice.chance(0.8);
    const key = newName(scope, isArgument ? "a" : "c");
    const input = { key, name: isArgument ? key : `this.constants.${key}`, ...fields };
    scope.draft.inputs.push(input);
    return input;
}

/** @param {Scope} scope */
export const visibleInputs = (scope) =>
    scope.draft.inputs.filter((input) => scope.seesArguments || input.name !== input.key);

/** @param {Scope} scope @param {ValueType} type @param {() => number} make */
export const newNumber = (scope, type, make = () => anyValue(scope, type)) =>
    addInput(scope, { type, shape: [], values: times(MOST_RUNS, make) });

/**
 * Mostly row-major; else with its axes in any order, padded, reversed or repeated.
 * @param {Dice} dice @param {number[]} shape
 */
function arrange(dice, shape) {
    const isDense = dice.chance(0.8);
    const axes = times(shape.length, (axis) => shape.length - 1 - axis);
    const strides = shape.map(() => 0);
    let size = isDense ? 1 : dice.pick([1, 1, 2]);
    let offset = 0;
    for (const axis of isDense ? axes : dice.shuffled(axes)) {
        strides[axis] = size * (isDense ? 1 : dice.pick([1, 1, 1, 1, -1, 0]));
        offset += Math.max(0, -strides[axis] * (shape[axis] - 1));
        size = size * shape[axis] + (isDense ? 0 : dice.between(0, 3));
    }
    const lead = dice.chance(0.15) ? dice.between(1, 3) : 0;
    return { strides, offset: offset + lead, size: size + lead };
}

/** @param {Scope} scope @param {ValueType} type @param {number[]} shape @param {Axis[]} [axes] */
export function newArray(scope, type, shape, axes) {
    const { dice, draft } = scope;
    const isFloat64 = dice.chance(draft.settings.precision === "double" ? 0.8 : 0.05);
    const float = dice.chance(0.08) ? "float16" : isFloat64 ? "float64" : "float32";
    const fractional = type === "real" ? float : isFloat64 ? "complex128" : "complex64";
    const element = type === "bool" ? "bool" : type === "whole" ? dice.pick(INTEGER_ELEMENTS) : fractional;
    const { strides, offset, size } = arrange(dice, shape);
    const convert = converter(element);
    // A large array with a NaN in every row would make every sum NaN.
    const tame = {
        ...scope,
        draft: { ...draft, wildness: draft.wildness * Math.min(1, 40 / product(shape)) },
    };
    const values = times(type === "pair" ? 2 * size : size, () => {
        const value = anyValue(tame, type);
        // A uint64 just below 2^64 is no double, so the values that wrap are made coarse.
        return convert(element === "uint64" && value < 0 ? value * (draft.wildness > 0 ? 2048 : -1) : value);
    });
    const bounds = dice.chance(0.15) ? anyBounds(dice, draft.settings.bounds.includes("error")) : undefined;
    return addInput(scope, { type, shape, axes, values, bounds, layout: { element, strides, offset } });
}
