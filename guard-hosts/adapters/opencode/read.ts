/** `read` numbers its lines, and guard needs the file's own text, to judge a page as part of the whole file. */

import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Reply, Result } from "../shared/protocol.ts";
import { field, strings } from "../shared/values.ts";
import type { ToolResult } from "./host.ts";
import { blocksOf, partsOf } from "./parts.ts";

/** OpenCode's limit on a line of a page. */
const LINE_CHARS = 2000;
/** guard judges no larger file whole. */
const FILE_BYTES = 16 << 20;
const PAGE_CHARS = 1 << 20;

export interface Page {
  type: "file" | "text-page";
  content: string;
  offset?: number;
  truncated?: boolean;
}

export function pageOf({ output }: ToolResult): Page | undefined {
  const isText = typeof field(output, "content") === "string" && field(output, "encoding") !== "base64";
  return isText ? (output as Page) : undefined;
}

/** The lines of a page as the file has them: OpenCode has shortened long ones, and dropped each CR. */
async function unshortened(page: Page, path: string): Promise<string> {
  if (page.type === "file" || (await stat(path)).size > FILE_BYTES) return page.content;
  const [start, count] = [(page.offset ?? 1) - 1, page.content.split("\n").length];
  const text = (await readFile(path, "utf8"))
    .split("\n", start + count)
    .slice(start)
    .join("\n");
  return text.length > PAGE_CHARS ? page.content : text;
}

function shortened(line: string): string {
  const bare = line.replace(/\r$/, "");
  return bare.length > LINE_CHARS ? `${bare.slice(0, LINE_CHARS)}... (line truncated to ${LINE_CHARS} chars)` : bare;
}

export async function cleanPage(
  result: ToolResult,
  page: Page,
  call: { folder: string; input: unknown },
  judge: (result: Pick<Result, "content">) => Promise<Reply>,
): Promise<ToolResult> {
  const [path = ""] = strings(field(call.input, "path"));
  const source = await unshortened(page, resolve(call.folder, path)).catch(() => page.content);
  // The empty blocks take the delimiters and notices, which get no line numbers.
  const reply = await judge({ content: ["", source, ""].map((text) => ({ type: "text", text })) });
  const texts = blocksOf(reply).map((block) => (block.type === "text" ? block.text : ""));
  if (reply.decision !== "allow") return { content: texts.join("") };
  const [before = "", body = "", after = ""] = texts;
  if (!before && !after && body === source) return result;
  const shown = strings(...partsOf(result).map((part) => field(part, "text")))
    .join("\n")
    .split("\n");
  const lines = page.type === "file" ? body.replace(/\n$/, "").split("\n") : body.split("\n").map(shortened);
  const numbered = lines.map((line, index) => `${(page.offset ?? 1) + index}: ${line}`).join("\n");
  const trailer = page.truncated ? `\n${shown.at(-1)}` : "";
  const content = `${shown[0]}\n${before}${numbered}${after}${trailer}`;
  return { ...result, content, output: { ...page, content: lines.join("\n") } };
}
