/** Reads values whose shape no type vouches for. */

import type { Reply } from "./protocol.ts";

export function field(value: unknown, key: string): unknown {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>)[key] : undefined;
}

export function strings(...values: unknown[]): string[] {
  return values.filter((value) => typeof value === "string");
}

/** The text that guard passed, or else what it said in its place. */
export function textOf(reply: Reply): string {
  return strings(reply.content, reply.reason)[0] ?? "guard gave no content.";
}
