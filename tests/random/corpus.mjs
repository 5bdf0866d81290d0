/**
 * Writes a kernel and its answers as corpus.c reads them. A number is a little-endian double, and a text or
 * an array is its size and then its bytes.
 * @import {Answer} from "./evaluate.mjs"
 * @import {Element, Input} from "./inputs.mjs"
 * @import {Kernel} from "./kernels.mjs"
 * @import {Bounds} from "./scope.mjs"
 */
import { BOUNDS, ELEMENTS, halfStep } from "./inputs.mjs";
import { spell } from "./kernels.mjs";
import { REDUCTIONS } from "./outputs.mjs";

/** @param {number[]} values */
const numbers = (...values) => Buffer.from(Float64Array.from(values).buffer);

/** @param {Buffer} bytes */
const sized = (bytes) => Buffer.concat([numbers(bytes.length), bytes]);

/** @param {string} value */
const text = (value) => sized(Buffer.from(value));

/** @param {number} value which a float16 can hold */
function halfBits(value) {
    const sign = value < 0 || Object.is(value, -0) ? 0x8000 : 0;
    if (!Number.isFinite(value)) return Number.isNaN(value) ? 0x7e00 : sign | 0x7c00;
    return sign | (1024 * Math.round(Math.log2(halfStep(value)) + 24) + Math.abs(value) / halfStep(value));
}

/** @param {Element} element @param {number[]} values */
function array(element, values) {
    const elements = new ELEMENTS[element](values.length);
    const stored = element.endsWith("int64") ? BigInt : element === "float16" ? halfBits : Number;
    values.forEach((value, i) => (elements[i] = stored(value)));
    return sized(Buffer.from(elements.buffer));
}

/** @param {Bounds[]} bounds */
const modes = (bounds) => numbers(bounds.length, ...bounds.map((mode) => BOUNDS.indexOf(mode)));

/** @param {Element} element */
const typeCode = (element) => Object.keys(ELEMENTS).indexOf(element);

/** @param {Input} input @param {number} runs */
function encodeInput({ key, name, type, shape, values, layout, bounds = [] }, runs) {
    const head = [text(key), numbers(Number(name !== key)), modes(bounds)];
    if (!layout) return [...head, numbers(["real", "whole", "bool"].indexOf(type), ...values.slice(0, runs))];
    const { element, offset, strides } = layout;
    return [
        ...head,
        numbers(3, typeCode(element), offset, shape.length, ...shape, ...strides),
        array(element, values),
    ];
}

/** @param {Kernel} kernel @param {Answer[]} answers */
export function encode(kernel, answers) {
    const { text: source, inputs, outputs } = spell(kernel, false);
    const { extent, precision, math, bounds, maxIterations } = kernel.settings;
    return Buffer.concat([
        numbers(kernel.seed, kernel.runs),
        text(source),
        numbers(extent.length, ...extent),
        numbers(precision === "single" ? 1 : 2, math === "standard" ? 0 : 1),
        modes(bounds),
        numbers(maxIterations),
        numbers(outputs.length),
        ...outputs.flatMap(({ key, source, element, reduction, bins, shape = [] }) => [
            text(key),
            numbers(typeCode(element), REDUCTIONS.indexOf(reduction), bins, Number(source === "helper")),
            numbers(shape.length, ...[...shape].reverse()),
        ]),
        numbers(inputs.length),
        ...inputs.flatMap((input) => encodeInput(input, kernel.runs)),
        ...answers.flatMap((answer) => [
            numbers(["succeeds", "fails", "either"].indexOf(answer.ending), answer.outputs.length),
            ...answer.outputs.flatMap((values) => [
                array(
                    "float64",
                    values.map((value) => value ?? 0),
                ),
                array(
                    "bool",
                    values.map((value) => Number(value !== null)),
                ),
            ]),
        ]),
    ]);
}
