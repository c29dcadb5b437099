/** Files that a host has inlined in a prompt, as `<file name="...">`. */

import type { Reply, Result } from "./protocol.ts";
import { textOf } from "./values.ts";

/** Everything from the first inlined file to the last. */
const INLINED_FILES = /<file name="[\s\S]*<\/file>/;

/** The prompt with each file judged as a read. `reply` is guard's answer to the prompt. */
export async function withCleanFiles(
  prompt: string,
  reply: Reply,
  judge: (file: Result) => Promise<Reply>,
): Promise<string> {
  let text = "";
  for (const { text: content, path } of reply.parts ?? [{ text: prompt }]) {
    text += path === undefined ? content : textOf(await judge({ tool: "read", input: { path }, content }));
  }
  return text;
}

/** The person's words alone, for when guard cannot scan the rest. */
export function withoutFiles(prompt: string, reason: string): string {
  return prompt.replace(INLINED_FILES, () => reason);
}
