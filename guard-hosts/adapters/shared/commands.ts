/** What `/guard` and `/guard-clear` do, in any host. */

import type { Line } from "./line.ts";
import type { Reply } from "./protocol.ts";

const USAGE = "/guard settings, /guard log, /guard mode NAME (for this session), /guard-clear";
const RECENT = 5;

export const DESCRIPTIONS = {
  guard: "Show guard's mode, settings and recent findings, or choose a mode",
  clear: "Clear the taint of untrusted content, so that guard stops asking",
};

/** What to show the person. */
export interface Shown {
  text: string;
  isError: boolean;
}

/** Says what a guard that cannot work means for the person. */
export function degraded(error: string): string {
  return `guard is not working: ${error}. Results are withheld and calls are denied until this is mended; \`guard-cli doctor\` helps.`;
}

function shown({ error, text }: Reply, details: string[] = []): Shown {
  return { text: error ? degraded(error) : [text, ...details].join("\n"), isError: !!error };
}

/** `warnings` are the adapter's own, and are always shown. */
export async function guardCommand(line: Line, words: string, warnings: Iterable<string>): Promise<Shown> {
  const [word = "", mode] = words.trim().split(/\s+/);
  const refusal = word === "mode" && mode ? (await line.setMode(mode)).error : undefined;
  if (refusal) return { text: `guard: ${refusal}`, isError: true };
  const status = await line.send({ event: "status" });
  const log = status.log?.length ? status.log : ["Nothing has been found or stopped yet."];
  const settings = Object.entries(status.settings ?? {}).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
  const details = new Map(Object.entries({ settings, log, mode: [], "": [...log.slice(-RECENT), USAGE] }));
  return shown(status, [...warnings, ...(details.get(word) ?? [USAGE])]);
}

export async function clearCommand(line: Line): Promise<Shown> {
  return shown(await line.send({ event: "clear" }));
}
