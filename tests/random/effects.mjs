/**
 * Statements that reach outside the cell: updates of scatters, assertions and logs.
 * @import {Output} from "./outputs.mjs"
 * @import {Scope} from "./scope.mjs"
 */
import { condition, expression, number } from "./expressions.mjs";
import { subscriptOf } from "./reads.mjs";
import { binary, slots, statement, whole } from "./tree.mjs";

/** @param {Scope} scope @param {Output} output */
export function scatterUpdate(scope, { key, reduction, shape = [] }) {
    const { dice, draft } = scope;
    const name = `this.scatter.${key}`;
    const isBare = !draft.settings.bounds.includes("error") && dice.chance(0.5);
    const subscripts = shape.map((_, axis) =>
        isBare ? number(scope, 1) : subscriptOf(scope, { name, type: "real", shape }, axis, 1),
    );
    const value = `#${shape.length}`;
    const [template, term] = dice.pick(
        reduction === "sum"
            ? [
                  [`row[at] += ${value}`, value],
                  [`row[at] -= ${value}`, `${value}, -1`],
                  ["row[at]++", "1"],
                  ["--row[at]", "1, -1"],
              ]
            : [
                  [
                      reduction === "none"
                          ? `row[at] = ${value}`
                          : `row[at] = Math.${reduction}(row[at], ${value})`,
                      value,
                  ],
              ],
    );
    const row = shape.length > 1 ? `${name}[up]` : name;
    const start = shape.length > 1 ? "const up = #0, at = #1;" : "const at = #0;";
    const update =
        reduction === "sum" && dice.chance(0.5)
            ? `const row = ${row}; ${template}`
            : template.replaceAll("row", row);
    return statement(`{ ${start} ${update}; }`, [...subscripts, number(scope, 2)], {
        checked: `$.update("${key}", [${slots(subscripts)}], ${term});`,
    });
}

/** It seldom fails. @param {Scope} scope */
export function assertion(scope) {
    const rest = binary("whole", expression(scope, "whole", 2), "%", whole(97));
    const test = binary("bool", binary("bool", rest, "!==", whole(13)), "||", condition(scope, 1));
    const parts = [test, number(scope, 1)];
    return scope.dice.pick([
        statement('console.assert(#0, "at", #1);', parts, { checked: "$.assert(#0, #1);" }),
        statement("if (!@0) throw new Error(`at ${#1}`);", parts, { checked: "$.assert(#0);" }),
        statement("console.log(#0, `${#1}`);", parts, { checked: "#0, #1;" }),
    ]);
}
