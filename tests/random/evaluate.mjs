/**
 * JavaScript's answer for a generated kernel.
 * @import {Kernel, Output} from "./kernels.mjs"
 *
 * @typedef {number[] | undefined | null} Stored by one cell: undefined if nothing, null if undecided
 * @typedef {object} Answer
 * @property {"succeeds" | "fails" | "either"} ending
 * @property {(number | null)[][]} outputs null where any value will do
 */
import { Cell, FAILS, UNDECIDED, View } from "./cell.mjs";
import { times } from "./dice.mjs";
import { converter } from "./inputs.mjs";
import { spell } from "./kernels.mjs";

/**
 * The sum, or null if another order could round differently.
 * @param {number[]} terms @param {Output} output
 */
function exactSum(terms, { element }) {
    const finite = terms.filter(Number.isFinite);
    const size = finite.reduce((sum, term) => sum + Math.abs(term), 0);
    const unit = 2 ** (Math.ceil(Math.log2(size + 1)) - (element === "float32" ? 24 : 53));
    const isExact = size < 1e37 && finite.every((term) => term % unit === 0);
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
 * @param {Output} output @param {Stored[]} cells @param {number} width
 * @param {{count: number, cells: Stored[]}} [bins]
 */
function collect(output, cells, width, bins) {
    const convert = converter(output.element);
    if (output.reduction === "none")
        return times(cells.length * width, (i) => {
            const cell = cells[Math.floor(i / width)];
            return cell === null ? null : convert(cell?.[i % width] ?? 0);
        });
    /** @type {number[][]} */
    const terms = times((bins?.count ?? 1) * width, () => []);
    if (cells.includes(null)) return terms.map(() => null);
    cells.forEach((cell, at) => {
        const row = bins ? Math.trunc(bins.cells[at]?.[0] ?? NaN) : 0;
        cell?.forEach((value, i) => terms[row * width + i]?.push(convert(value)));
    });
    return terms.map((row) => combine(row, output));
}

/** @param {Kernel} kernel @param {number} run @returns {Answer} */
function evaluateRun(kernel, run) {
    const { text, inputs, outputs } = spell(kernel, true);
    const values = inputs.map((input) => {
        if (input.layout) return new View(input);
        return input.type === "bool" ? input.values[run] !== 0 : input.values[run];
    });
    const cell = new Cell(kernel.settings, Object.fromEntries(inputs.map(({ key }, i) => [key, values[i]])));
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
            outputs.forEach(({ key }, i) => {
                const value = i === 0 ? result : cell.returned[key];
                stored[i].push(value === undefined || Array.isArray(value) ? value : [Number(value)]);
            });
        } catch (thrown) {
            if (thrown === FAILS) return { ending: "fails", outputs: [] };
            if (thrown !== UNDECIDED) throw thrown;
            stored.forEach((cells) => cells.push(null));
        }
    }

    const binsAt = outputs.findIndex((output) => output.bins > 0);
    const bins = binsAt < 0 ? undefined : { count: outputs[binsAt].bins, cells: stored[binsAt] };
    return {
        ending: stored[0].includes(null) ? "either" : "succeeds",
        outputs: outputs.flatMap((output, i) =>
            i === binsAt ? [] : [collect(output, stored[i], (i === 0 && kernel.width) || 1, bins)],
        ),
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
