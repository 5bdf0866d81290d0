/**
 * What the generator knows at one place in a kernel.
 * @import {Dice} from "./dice.mjs"
 * @import {Input} from "./inputs.mjs"
 * @import {Output} from "./outputs.mjs"
 * @import {Tree, ValueType} from "./tree.mjs"
 *
 * @typedef {typeof import("./inputs.mjs").BOUNDS[number]} Bounds
 * @typedef {object} Settings
 * @property {number[]} extent
 * @property {"single" | "double"} precision
 * @property {"standard" | "strict"} math
 * @property {Bounds[]} bounds innermost first; the last serves the remaining axes
 * @property {number} maxIterations or -1
 *
 * @typedef {object} Draft the kernel so far, shared by all its scopes
 * @property {Settings} settings
 * @property {Input[]} inputs
 * @property {Output[]} scatters
 * @property {number} nameCount
 * @property {boolean} isExact its reals have to stay free of rounding
 * @property {boolean} isNumeric it is mostly arithmetic on affine reads, as the tiled schedules want
 * @property {boolean} hasRecords
 * @property {boolean} hasMethods
 * @property {number} wildness how often a number is huge or not finite
 * @property {number} carelessness how often a subscript that can fail is left unguarded
 *
 * @typedef {{name: string, type: ValueType, isMutable: boolean}} Variable
 * @typedef {{name: string, type: ValueType, shape: number[], isMutable: boolean, isTyped?: boolean}} List
 * @typedef {{name: string, type: ValueType, shape: number[], axes?: Axis[]}} View an input, or part of one
 * @typedef {{name: string, low: number, high: number}} Axis a thread id or counter; `high` is included
 * @typedef {{name: string, type: ValueType, parameters: ((scope: Scope) => Tree)[], required: number}} Helper
 *
 * @typedef {object} Scope
 * @property {Dice} dice
 * @property {Draft} draft
 * @property {Variable[]} variables
 * @property {List[]} lists
 * @property {View[]} views
 * @property {Axis[]} axes
 * @property {Helper[]} helpers
 * @property {string[]} jumps the `break` and `continue` statements that are legal here
 * @property {(scope: Scope) => Tree} result makes what the enclosing function returns
 * @property {boolean} seesArguments
 * @property {number} iterations how many more iterations of loops each visit to this place can afford
 */

/** @param {Scope} scope @param {string} letter */
export const newName = (scope, letter) => letter + ++scope.draft.nameCount;

/** A scope within `scope`. @param {Scope} scope @param {Partial<Scope>} changes @returns {Scope} */
export const inner = (scope, changes = {}) => ({
    ...scope,
    variables: [...scope.variables],
    lists: [...scope.lists],
    views: [...scope.views],
    axes: [...scope.axes],
    helpers: [...scope.helpers],
    ...changes,
});

/** Favours what was declared last. @template T @param {Scope} scope @param {T[]} items */
export const recent = ({ dice }, items) => dice.pick(dice.chance(0.5) ? items.slice(-2) : items);
