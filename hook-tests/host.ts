/** What the tests must know of a host: how to start it, and how its model speaks. */

import type { World } from "./world.ts";

export type ToolCall = [name: string, input: object];

/** One request to the model, as far as the tests read it. */
export interface Request {
  /** The names of the tools on offer. A request with none is a side job of the host's, such as a title. */
  tools: string[];
  /** The tool results in it, the oldest first. */
  results: string[];
}

export interface Host {
  name: "claude" | "codex" | "gemini";
  /** Writes the settings that point it at the scripted model and the mail server. */
  configure(world: World): void;
  /** The arguments that run one prompt with no UI. */
  arguments(prompt: string): string[];
  read(body: unknown): Request;
  /** The server-sent events of an answer that makes a call, or else says `text`. */
  answer(id: string, call: ToolCall | undefined, text: string): string;
  shell(command: string): ToolCall;
  mail(tool: string, input: object): ToolCall;
  /** A call of one of guard's own tools. */
  own(tool: string, input: object): ToolCall;
}

/** Server-sent events that are named by their type. */
export function namedEvents(events: ({ type: string } & Record<string, unknown>)[]): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
}

/** A string, or the texts of a list of blocks. Any other block is given as JSON. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return typeof content === "string" ? content : JSON.stringify(content);
  return content.map((block) => block.text ?? JSON.stringify(block)).join("\n");
}
