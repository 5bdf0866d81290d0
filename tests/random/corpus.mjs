/**
 * Writes a kernel and its answers as corpus.c reads them. A number is a little-endian double, and a text or
 * an array is its size and then its bytes.
 * @import {Answer} from "./evaluate.mjs"
 * @import {Element, Input} from "./inputs.mjs"
 * @import {Kernel} from "./kernels.mjs"
 */
import { ELEMENTS } from "./inputs.mjs";
import { spell } from "./kernels.mjs";

/** @param {number[]} values */
const numbers = (...values) => Buffer.from(Float64Array.from(values).buffer);

/** @param {Buffer} bytes */
const sized = (bytes) => Buffer.concat([numbers(bytes.length), bytes]);

/** @param {string} value */
const text = (value) => sized(Buffer.from(value));

/** @param {Element} element @param {number[]} values */
const array = (element, values) =>
    sized(
        Buffer.from(
            (element === "int64" ? BigInt64Array.from(values, BigInt) : new ELEMENTS[element](values)).buffer,
        ),
    );

/** @param {Element} element */
const typeCode = (element) => Object.keys(ELEMENTS).indexOf(element);

/** @param {Input} input @param {number} runs */
function encodeInput({ key, name, type, shape, values, layout }, runs) {
    const constantName = text(name === key ? "" : key);
    if (!layout)
        return [constantName, numbers(["real", "whole", "bool"].indexOf(type), ...values.slice(0, runs))];
    const { element, offset, strides } = layout;
    return [
        constantName,
        numbers(3, typeCode(element), offset, shape.length, ...shape, ...strides),
        array(element, values),
    ];
}

/** @param {Kernel} kernel @param {Answer[]} answers */
export function encode(kernel, answers) {
    const { text: source, inputs, outputs } = spell(kernel, false);
    const { extent, precision, math, bounds, maxIterations } = kernel.settings;
    const elements = outputs.filter((output) => output.bins === 0).map((output) => output.element);
    return Buffer.concat([
        numbers(kernel.seed, kernel.runs),
        text(source),
        numbers(extent.length, ...extent),
        numbers(precision === "single" ? 1 : 2, math === "standard" ? 0 : 1),
        numbers(["error", "zero", "clamp", "wrap"].indexOf(bounds), maxIterations),
        numbers(outputs.length),
        ...outputs.flatMap(({ key, element, reduction, bins }) => [
            text(key),
            numbers(typeCode(element), ["none", "sum", "min", "max"].indexOf(reduction), bins),
        ]),
        numbers(inputs.length),
        ...inputs.flatMap((input) => encodeInput(input, kernel.runs)),
        ...answers.flatMap((answer) => [
            numbers(["succeeds", "fails", "either"].indexOf(answer.ending), answer.outputs.length),
            ...answer.outputs.flatMap((values, i) => [
                array(
                    elements[i],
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
