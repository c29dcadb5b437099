/** Translates between pi's tool results and guard's. */

import type { ExtensionContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import type { Reply } from "../shared/protocol.ts";
import { field, strings, textOf } from "../shared/values.ts";
import type { Session } from "./session.ts";

export type Blocks = ToolResultEvent["content"];
type Structured = Exclude<ToolResultEvent["structuredContent"], undefined>;

/** What replaces a result. Without `structuredContent`, pi drops the old one. */
export interface Patch {
  content: Blocks;
  structuredContent?: Structured;
  isError?: boolean;
}

export function blocksOf(reply: Reply): Blocks {
  return Array.isArray(reply.content) ? reply.content : [{ type: "text", text: textOf(reply) }];
}

export function patchOf(reply: Reply): Patch {
  if (reply.decision !== "allow") return { content: blocksOf(reply), isError: true };
  const content = blocksOf(reply);
  return reply.structured === undefined ? { content } : { content, structuredContent: reply.structured as Structured };
}

export function judgeToolResult(session: Session, ctx: ExtensionContext, event: ToolResultEvent): Promise<Reply> {
  const { details } = event;
  return session.judgeResult(ctx, {
    tool: event.toolName,
    input: event.input,
    // pi passes on whatever other fields a tool gave a block, and the model gets none of them.
    content: event.content.map((it) =>
      it.type === "image" ? { type: it.type, data: it.data, mimeType: it.mimeType } : { type: it.type, text: it.text },
    ),
    structured: event.structuredContent,
    untrusted: field(details, "untrusted") === true,
    contentType: strings(field(details, "contentType"), field(details, "mimeType"))[0],
    // A script reads a nested result, and the script's own result gets the delimiters.
    wrap: event.parentToolCallId === undefined,
    savedTo: strings(field(details, "fullOutputPath"), field(event.structuredContent, "full_output_path")),
  });
}
