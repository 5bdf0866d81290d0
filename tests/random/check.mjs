/**
 * Compares gpucl with node on random kernels.
 *
 *   node check.mjs [--first SEED] [--count N] [--aim cpu|gpu] [--shrink SECONDS] -- REPLAY [OPTION...]
 *   node check.mjs [--first SEED] [--count N] [--aim cpu|gpu] --write CORPUS
 *
 * With --aim, each transform of that kind of device must be made, and pass, for N kernels.
 * REPLAY is the program built from replay.c, which can also run a CORPUS on a machine that has no node.
 * @import {Aim} from "./aims.mjs"
 * @import {Answer} from "./evaluate.mjs"
 * @import {Kernel} from "./kernels.mjs"
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { parseArgs } from "node:util";

import { AIMS } from "./aims.mjs";
import { encode } from "./corpus.mjs";
import { evaluate } from "./evaluate.mjs";
import { generate, generateAimed, spell } from "./kernels.mjs";
import { shrink } from "./shrink.mjs";

/** What REPLAY says of a kernel that has no schedule with the transform that it aims at. */
const MISSED = "missed";
/** What it says of one that passes a stated limit of local arrays, as one in a hundred may. */
const LIMITED = "limited";
const TRIES_FOR_A_HIT = 40;

/** Gives kernels to one process for as long as it lives. */
class Replay {
    /** @param {string[]} command */
    constructor(command) {
        this.command = command;
        this.process = this.start();
    }

    start() {
        const child = spawn(this.command[0], this.command.slice(1), { stdio: ["pipe", "pipe", "inherit"] });
        // A write to a process that has died is reported through its exit.
        child.stdin.on("error", () => {});
        return {
            child,
            exit: once(child, "exit"),
            lines: createInterface(child.stdout)[Symbol.asyncIterator](),
        };
    }

    /**
     * Returns what went wrong, or "".
     * @param {Kernel} kernel @param {Answer[]} answers @returns {Promise<string>}
     */
    async run(kernel, answers) {
        this.process.child.stdin.write(encode(kernel, answers));
        const { value, done } = await this.process.lines.next();
        // A process that dies has printed only the seed.
        if (!done && !/^\d+ $/.test(value)) return value.replace(/^\d+ (ok$)?/, "");
        const [status, signal] = await this.process.exit;
        if (status === 2) throw new Error("the replay program could not start");
        this.process = this.start();
        return `crash: ${signal ?? status}`;
    }

    /** Returns whether it ended cleanly: it exits with 1 after a failure, and aborts after a leak. */
    async end() {
        this.process.child.stdin.end();
        return (await this.process.exit)[0] === 0;
    }
}

/**
 * The first `count` kernels from seed `first` on whose answers test something.
 * @param {number} first @param {number} count @param {Aim} [aim]
 */
function* cases(first, count, aim) {
    for (let seed = first; count > 0; seed++) {
        const kernel = aim ? generateAimed(seed, aim) : generate(seed);
        const answers = evaluate(kernel);
        if (!answers) continue;
        count--;
        yield { kernel, answers };
    }
}

/** @param {Kernel} kernel */
function describe(kernel) {
    const { text, inputs, outputs } = spell(kernel, false);
    const lines = inputs.map(({ key, type, shape, values, layout, bounds }) => {
        const shown = values.slice(0, layout ? 12 : kernel.runs).join(" ");
        return `// ${key}: ${layout ? JSON.stringify({ shape, bounds, ...layout }) : type} ${shown}`;
    });
    return [`// ${JSON.stringify(kernel.settings)}`, `// ${JSON.stringify(outputs)}`, ...lines, text].join(
        "\n",
    );
}

/** A failure without its particulars. @param {string} failure */
const kindOf = (failure) =>
    failure
        .replace(/ \[.*/, "")
        .replace(/[a-z]?\d+/g, "N")
        .slice(0, 80);

/** @param {Replay} replay @param {Kernel} kernel @param {string} failure @param {number} seconds */
async function report(replay, kernel, failure, seconds) {
    const stillFails = async (/** @type {Kernel} */ smaller, /** @type {Answer[]} */ answers) => {
        const next = await replay.run(smaller, answers);
        if (kindOf(next) !== kindOf(failure)) return false;
        failure = next;
        return true;
    };
    const small = seconds > 0 ? describe(await shrink(kernel, stillFails, seconds)) : "";
    console.log(`seed ${kernel.seed}: ${failure}${small && `\n${small}`}`);
}

const { values: options, positionals: command } = parseArgs({
    options: {
        first: { type: "string" },
        count: { type: "string" },
        aim: { type: "string" },
        shrink: { type: "string" },
        write: { type: "string" },
    },
    allowPositionals: true,
});
const count = Number(options.count ?? 100);
const first = Number(options.first ?? 1);
const aims = options.aim ? AIMS.filter((aim) => aim.devices.includes(String(options.aim))) : [undefined];

/** Returns whether all passed. @param {Replay} replay @param {Aim} [aim] */
async function check(replay, aim) {
    let tries = 0;
    let hits = 0;
    let failureCount = 0;
    let limitedCount = 0;
    for (const { kernel, answers } of cases(first, count * TRIES_FOR_A_HIT, aim)) {
        const failure = await replay.run(kernel, answers);
        tries++;
        if (failure === MISSED) continue;
        if (failure === LIMITED && ++limitedCount <= 1 + count / 100) continue;
        if (failure) await report(replay, kernel, failure, Number(options.shrink ?? 30));
        failureCount += Number(failure !== "");
        if (++hits === count) break;
    }
    console.log(`${aim ? `${aim.mark}: ${hits} hits in ` : ""}${tries} kernels, ${failureCount} failed`);
    return hits === count && failureCount === 0;
}

if (options.write) {
    const chosen = aims.flatMap((aim) => [...cases(first, count, aim)]);
    writeFileSync(options.write, Buffer.concat(chosen.map(({ kernel, answers }) => encode(kernel, answers))));
} else {
    const replay = new Replay(command);
    let hasPassed = aims.length > 0;
    for (const aim of aims) hasPassed = (await check(replay, aim)) && hasPassed;
    process.exitCode = (await replay.end()) && hasPassed ? 0 : 1;
}
