/**
 * JavaScript's answer for a generated kernel.
 * @import {Update} from "./cell.mjs"
 * @import {Kernel} from "./kernels.mjs"
 * @import {Output} from "./outputs.mjs"
 *
 * @typedef {number[] | undefined | null} Stored by one cell: undefined if nothing, null if undecided
 * @typedef {object} Answer
 * @property {"succeeds" | "fails" | "either"} ending
 * @property {(number | null)[][]} outputs null where any value will do
 */
import { Cell, FAILS, UNDECIDED, View } from "./cell.mjs";
import { product, times } from "./dice.mjs";
import { ELEMENTS, converter } from "./inputs.mjs";
import { spell } from "./kernels.mjs";

/**
 * The sum, or null if another order could round differently.
 * @param {number[]} terms @param {Output} output
 */
function exactSum(terms, { element }) {
    const finite = terms.filter(Number.isFinite);
    const size = finite.reduce((sum, term) => sum + Math.abs(term), 0);
    const unit =
        2 ** (Math.ceil(Math.log2(size + 1)) - (/float16|float32|complex64/.test(element) ? 24 : 53));
    const isExact =
        size < (element === "uint64" ? 2 ** 53 : 1e37) && finite.every((term) => term % unit === 0);
    return isExact ? converter(element)(terms.reduce((a, b) => a + b, 0)) : null;
}

/** @param {number[]} terms @param {Output} output */
function combine(terms, output) {
    if (output.reduction === "sum") return exactSum(terms, output);
    // What an integer holds for the infinity of no cells is left open.
    if (terms.length === 0 && !output.element.startsWith("float")) return null;
    if (output.reduction === "min") return terms.reduce((a, b) => Math.min(a, b), Infinity);
    return terms.reduce((a, b) => Math.max(a, b), -Infinity);
}

/**
 * The first best cell.
 * @param {number[]} terms @param {number[]} cells of the terms @param {Output} output
 */
function search(terms, cells, output) {
    const best = combine(terms, { ...output, reduction: output.reduction === "argmin" ? "min" : "max" });
    if (output.element === "uint64" && Number(best) > 2 ** 53) return null;
    return cells[terms.findIndex((term) => term === best || Number.isNaN(term))] ?? -1;
}

/** @param {Output} output @param {Stored[]} cells @param {{count: number, cells: Stored[]}} [bins] */
function collect(output, cells, bins) {
    const convert = converter(output.element);
    const width = (output.width || 1) * (output.element.startsWith("complex") ? 2 : 1);
    if (output.reduction === "none")
        return times(cells.length * width, (i) => {
            const cell = cells[Math.floor(i / width)];
            return cell === null ? null : convert(cell?.[i % width] ?? 0);
        });
    /** @type {{terms: number[], from: number[]}[]} */
    const slots = times((bins?.count ?? 1) * width, () => ({ terms: [], from: [] }));
    if (cells.includes(null)) return slots.map(() => null);
    cells.forEach((cell, at) => {
        const row = bins ? Math.trunc(bins.cells[at]?.[0] ?? NaN) : 0;
        cell?.forEach((value, i) => {
            slots[row * width + i]?.terms.push(convert(value));
            slots[row * width + i]?.from.push(at);
        });
    });
    const isSearch = output.reduction.startsWith("arg");
    return slots.map(({ terms, from }) => (isSearch ? search(terms, from, output) : combine(terms, output)));
}

/** The least and greatest values of a type. @param {Output} output */
function limits({ element }) {
    const count = 2 ** (8 * ELEMENTS[element].BYTES_PER_ELEMENT);
    if (element.startsWith("float")) return [-Infinity, Infinity];
    return element.startsWith("u") ? [0, count - 1] : [-count / 2, count / 2 - 1];
}

/**
 * @param {Output} output
 * @param {Update[]} updates @param {boolean} isUpdated by any statement of the kernel
 */
function collectScatter(output, updates, isUpdated) {
    const convert = converter(output.element);
    const reduction = isUpdated ? output.reduction : "none";
    /** @type {number[][]} */
    const slots = times(product(output.shape ?? []), () => []);
    for (const { key, place, value, sign } of updates)
        if (key === output.key) slots[place].push(sign * convert(value));
    return slots.map((terms) => {
        if (reduction === "none") return new Set(terms).size > 1 ? null : (terms[0] ?? 0);
        if (terms.length > 0 || reduction === "sum") return combine(terms, output);
        return limits(output)[Number(reduction === "min")];
    });
}

/** @param {any} value a number, a pair or a list of either @returns {number[]} */
const flattened = (value) =>
    Array.isArray(value)
        ? value.flatMap(flattened)
        : typeof value === "object"
          ? [value.re, value.im]
          : [+value];

/** @param {Kernel} kernel @param {number} run @returns {Answer} */
function evaluateRun(kernel, run) {
    const { text, inputs, outputs } = spell(kernel, true);
    const values = inputs.map((input) => {
        if (input.layout) return new View(input);
        return input.type === "bool" ? input.values[run] !== 0 : input.values[run];
    });
    const constants = Object.fromEntries(inputs.map(({ key }, i) => [key, values[i]]));
    const cell = new Cell(kernel.settings, constants, outputs);
    const formula = new Function("$", text.replaceAll("this.", "$."))(cell);
    const given = values.filter((_, i) => inputs[i].name === inputs[i].key);
    const { x, y, z } = cell.output;

    /** @type {Stored[][]} */
    const stored = outputs.map(() => []);
    for (let at = 0; at < x * y * z; at++) {
        cell.thread = { x: at % x, y: Math.floor(at / x) % y, z: Math.floor(at / (x * y)) };
        cell.returned = {};
        try {
            const result = formula(...given);
            const named = { ...cell.returned, result, ...(outputs[0].key === "result" ? {} : result) };
            outputs.forEach(({ key }, i) => {
                stored[i].push(named[key] === undefined ? undefined : flattened(named[key]));
            });
        } catch (thrown) {
            if (thrown === FAILS) return { ending: "fails", outputs: [] };
            if (thrown !== UNDECIDED) throw thrown;
            stored.forEach((cells) => cells.push(null));
        }
    }

    const binsAt = outputs.findIndex((output) => output.bins > 0);
    const bins = binsAt < 0 ? undefined : { count: outputs[binsAt].bins, cells: stored[binsAt] };
    const isOpen = stored[0].includes(null);
    return {
        ending: isOpen ? "either" : "succeeds",
        outputs: outputs.flatMap((output, i) => {
            if (output.source !== "scatter") return i === binsAt ? [] : [collect(output, stored[i], bins)];
            const elements = collectScatter(output, cell.updates, text.includes(`update("${output.key}"`));
            return [isOpen ? elements.map(() => null) : elements];
        }),
    };
}

/** @param {Answer} answer */
const saysEnough = ({ ending, outputs }) =>
    ending === "fails" ||
    outputs.some((values) => values.filter((value) => value !== null).length * 2 >= values.length);

/** An answer for each run, or undefined if they would test too little. @param {Kernel} kernel */
export function evaluate(kernel) {
    try {
        const answers = times(kernel.runs, (run) => evaluateRun(kernel, run));
        return answers.some(saysEnough) ? answers : undefined;
    } catch (error) {
        if (error instanceof RangeError) return undefined;
        throw error;
    }
}
