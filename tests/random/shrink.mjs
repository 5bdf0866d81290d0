/**
 * Makes a failing kernel small, one step at a time, keeping each step after which it fails the same way.
 * @import {Kernel} from "./kernels.mjs"
 * @import {Tree} from "./tree.mjs"
 */
import { evaluate } from "./evaluate.mjs";
import { spell } from "./kernels.mjs";
import { descendants, tree } from "./tree.mjs";

/** @param {Tree} node @param {Tree} old @param {Tree[]} replacements @returns {Tree} */
const replace = (node, old, replacements) => ({
    ...node,
    children: node.children.flatMap((child) =>
        child === old ? replacements : [replace(child, old, replacements)],
    ),
});

/** @type {Record<string, string[]>} */
const LITERALS = {
    bool: ["true", "false"],
    pair: ["({re: 1, im: 2})"],
    body: ["({count: 1, isOn: true, z: {re: 1, im: 2}})"],
};

/** What could stand in for `node`. @param {Tree} node @returns {Tree[][]} */
function simpler(node) {
    const { type, children } = node;
    if (type === "block" || type === "other") return [];
    if (type === "statement")
        return [[], ...children.filter((child) => child.type === "block").map((body) => body.children)];
    const choices = LITERALS[type] ?? ["1"];
    const literals = choices.includes(node.template) || /^-?[\d.]+$/.test(node.template) ? [] : choices;
    const parts = children.flatMap((child) =>
        child.type === type ? [child] : child.children.filter((part) => part.type === type),
    );
    return [...literals.map((text) => tree(type, text)), ...parts].map((part) => [part]);
}

/**
 * Every kernel one step smaller, the largest steps first.
 * @param {Kernel} kernel @returns {(() => Kernel)[]}
 */
function steps(kernel) {
    const { settings, outputs, root } = kernel;
    const isStatement = (/** @type {Tree} */ node) => Number(node.type === "statement");
    const nodes = descendants(root).sort((a, b) => isStatement(b) - isStatement(a));
    const halved = settings.extent.map((_, axis) =>
        settings.extent.map((n, i) => (i === axis ? Math.ceil(n / 2) : n)),
    );
    return [
        ...(kernel.runs > 1 ? [() => ({ ...kernel, runs: 1 })] : []),
        ...(outputs.at(-1)?.source === "helper"
            ? [() => ({ ...kernel, outputs: outputs.slice(0, -1) })]
            : []),
        ...nodes.flatMap((node) =>
            simpler(node).map((parts) => () => ({ ...kernel, root: replace(root, node, parts) })),
        ),
        ...halved
            .filter((_, axis) => settings.extent[axis] > 1)
            .map((extent) => () => ({ ...kernel, settings: { ...settings, extent } })),
    ];
}

/** Its answers, unless the step broke it. @param {Kernel} kernel */
function evaluateIfValid(kernel) {
    const declared = new Set([
        ...descendants(kernel.root).flatMap((node) => node.declares ?? []),
        ...kernel.inputs.map((input) => input.key),
    ]);
    if (![...spell(kernel, false).names].every((name) => declared.has(name))) return undefined;
    try {
        return evaluate(kernel);
    } catch (error) {
        if (error instanceof SyntaxError) return undefined;
        throw error;
    }
}

/**
 * @param {Kernel} kernel
 * @param {(kernel: Kernel, answers: import("./evaluate.mjs").Answer[]) => Promise<boolean>} stillFails
 * @param {number} seconds to spend at most
 */
export async function shrink(kernel, stillFails, seconds) {
    const deadline = Date.now() + seconds * 1000;
    let candidates = steps(kernel);
    for (let next = 0, refused = 0; refused < candidates.length && Date.now() < deadline;) {
        const smaller = candidates[next % candidates.length]();
        const answers = evaluateIfValid(smaller);
        if (answers && (await stillFails(smaller, answers))) {
            kernel = smaller;
            next %= candidates.length;
            candidates = steps(kernel);
            refused = 0;
        } else {
            next++;
            refused++;
        }
    }
    return kernel;
}
