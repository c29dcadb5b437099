/** What OpenCode says about the output of a command. */

const SAVED = [/^\[showing [^\n]*; full output saved to (.+)\]$/gm, /^Output is streaming to: (.+)$/gm];

/** The files in which OpenCode keeps all of the raw `output`. Its own note comes after whatever the command printed. */
export function savedFiles(output: string): string[] {
  return SAVED.flatMap((note) => [...output.matchAll(note)].at(-1)?.[1] ?? []);
}
