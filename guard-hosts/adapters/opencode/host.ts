/** Names for the parts of OpenCode's plugin API. Only its types are imported, so the plugin needs no packages. */

import type { Plugin } from "@opencode/plugin";

export type Context = Plugin.Context;

type Hook<Name extends "execute.before" | "execute.after"> = Parameters<Parameters<typeof toolHook<Name>>[1]>[0];
declare const toolHook: Context["tool"]["hook"];

export type CallEvent = Hook<"execute.before">;
export type ResultEvent = Hook<"execute.after">;
export type ToolResult = Extract<ResultEvent, { status: "completed" }>["result"];

/** Whose event it is, and so where a question about it is asked. */
export interface Where {
  readonly sessionID: string;
  readonly agent?: string | undefined;
  readonly messageID?: string;
  /** The tool call. */
  readonly id?: string;
}

type Transform<Editor> = (edit: (editor: Editor) => void) => Promise<{ dispose: () => Promise<void> }>;

/**
 * OpenCode applies its config files after the plugins, so a transform sees what they add only if it is registered later.
 * This gives a function that moves `edit` to the end, with no moment in which it is missing.
 */
export function lastTransform<Editor>(transform: Transform<Editor>, edit: (editor: Editor) => void) {
  let current: ReturnType<Transform<Editor>> | undefined;
  return async (): Promise<void> => {
    const old = current;
    current = transform(edit);
    await current;
    await (await old)?.dispose();
  };
}
