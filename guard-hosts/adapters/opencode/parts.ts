/** Translates between the parts of OpenCode's results and guard's blocks. */

import type { Block, Reply } from "../shared/protocol.ts";
import { textOf } from "../shared/values.ts";
import type { ToolResult } from "./host.ts";

export type Part = Exclude<ToolResult["content"], string | undefined>[number];

export function partsOf({ content = [] }: ToolResult): readonly Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function binaryBlock(mimeType: string, data: string): Block {
  return mimeType.startsWith("image/")
    ? { type: "image", data, mimeType }
    : { type: "resource", resource: { uri: "", mimeType, blob: data } };
}

/** A file that is given by its address has no bytes for guard to read, and so gets the advisory. */
export function blockOf(part: Part): Block {
  if (part.type === "text") return { type: "text", text: part.text };
  const start = /^data:[^,]*;base64,/.exec(part.uri)?.[0].length ?? part.uri.length;
  return binaryBlock(part.mime, part.uri.slice(start));
}

export function blocksOf(reply: Reply): Block[] {
  return Array.isArray(reply.content) ? reply.content : [{ type: "text", text: textOf(reply) }];
}

function dataOf(block: Block): string | undefined {
  if (block.type === "text") return undefined;
  return block.type === "image" ? block.data : block.resource.blob;
}

/** What guard passed. Each binary block that comes back stands for the one of `parts` that was `sent` as it. */
export function passedParts<P>(
  reply: Reply,
  parts: readonly P[],
  sent: Block[],
): (P | Extract<Block, { type: "text" }>)[] {
  let next = 0;
  return blocksOf(reply).flatMap((block): (P | Extract<Block, { type: "text" }>)[] => {
    if (block.type === "text") return [block];
    const found = sent.findIndex((it, index) => index >= next && dataOf(it) === dataOf(block));
    if (found < 0) return [];
    next = found + 1;
    return parts.slice(found, next);
  });
}
