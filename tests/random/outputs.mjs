/**
 * A kernel's outputs, with their types and reductions.
 * @import {Dice} from "./dice.mjs"
 * @import {Element} from "./inputs.mjs"
 * @import {Scope, Settings} from "./scope.mjs"
 *
 * @typedef {object} Output
 * @property {string} key "result", a key of the returned record, or a helper's or scatter's name
 * @property {"returned" | "helper" | "scatter"} source
 * @property {Element} element
 * @property {typeof REDUCTIONS[number]} reduction of a scatter, how it is updated
 * @property {number} width of its trailing axis, or 0 if it has none
 * @property {number} bins if not 0, this helper picks among as many rows, and is no output
 * @property {number[]} [shape] of a scatter
 */
import { times } from "./dice.mjs";
import { INTEGER_ELEMENTS } from "./inputs.mjs";

/** In the order of gpucl_reduction. */
export const REDUCTIONS = /** @type {const} */ (["none", "sum", "min", "max", "argmin", "argmax"]);

/** @param {Dice} dice @param {Settings} settings @param {boolean} isComplex @returns {Element} */
function anyElement(dice, { precision }, isComplex) {
    if (isComplex) return dice.pick(["complex64", "complex128"]);
    if (dice.chance(0.7)) return precision === "single" ? "float32" : "float64";
    return dice.pick([...INTEGER_ELEMENTS, "float16", "float16", "float32", "float64", "bool"]);
}

/**
 * @param {Scope} scope @param {string} key @param {Output["source"]} source @param {boolean} isComplex
 * @param {boolean} isReduced @returns {Output}
 */
export function newOutput({ dice, draft }, key, source, isComplex, isReduced) {
    const reduction = isComplex || dice.chance(0.3) ? "sum" : dice.pick(REDUCTIONS.slice(1));
    const element = anyElement(dice, draft.settings, isComplex);
    return { key, source, element, reduction: isReduced ? reduction : "none", width: 0, bins: 0 };
}

/**
 * One result or the keys of a record; or none, if there are scatters.
 * @param {Scope} top @param {boolean} isReduced
 */
export function returnedOutputs(top, isReduced) {
    const { dice, draft } = top;
    if (draft.scatters.length > 0 && dice.chance(0.4)) return [];
    const keys = dice.chance(0.15) ? ["one", "also", "last"].slice(dice.between(0, 2)) : ["result"];
    return keys.map((key, index) => ({
        ...newOutput(top, key, "returned", dice.chance(0.1), isReduced && (index === 0 || dice.chance(0.5))),
        width: dice.chance(0.2) ? dice.between(1, 4) : 0,
    }));
}

/** @param {Scope} top @param {boolean} isReduced */
export function helperOutputs(top, isReduced) {
    const { dice } = top;
    return top.helpers
        .filter(({ type }) => type !== "body" && dice.chance(0.5))
        .map(({ name, type }, index) => ({
            ...newOutput(top, name, "helper", type === "pair", isReduced && dice.chance(0.5)),
            bins:
                isReduced && index === 0 && type !== "pair" && dice.chance(0.7)
                    ? dice.pick([1, 3, 8, 300])
                    : 0,
        }));
}

/** @param {Dice} dice @param {Settings} settings @returns {Output[]} */
export const anyScatters = (dice, settings) =>
    ["heap", "pile"].slice(0, dice.pick([0, 0, 0, 0, 0, 0, 0, 0, 1, 2])).map((key) => {
        const element = anyElement(dice, settings, false);
        return {
            key,
            source: "scatter",
            element,
            reduction: element === "bool" ? "none" : dice.pick(["none", "sum", "sum", "min", "max"]),
            width: 0,
            bins: 0,
            shape: times(dice.between(1, 2), () => dice.pick([1, 3, 8, 37, 200])),
        };
    });
