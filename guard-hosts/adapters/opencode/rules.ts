/** Cleans rules files and the instructions of MCP servers, wherever OpenCode has put them in a request. */

import { readFile } from "node:fs/promises";
import type { SessionRequest } from "@opencode/plugin/promise/session";
import type { Artifact } from "../shared/protocol.ts";
import { type Notes, rulesText } from "../shared/surface.ts";
import { field, strings } from "../shared/values.ts";
import type { Where } from "./host.ts";
import type { Sessions } from "./sessions.ts";

const FILE = /^Instructions from: (.*)\n/;
const SERVERS = /(?<=^ {2}<server name="(.*)">\n)(?: {4}.*(?:\n|$))+/gm;
/** Where the news of a rules file starts in a system message. */
const FILE_UPDATE =
  /^(?:New instructions apply from:\n|The instructions changed:\n|Instructions from: |The instructions from (.*) changed\.)/m;

export class Rules {
  readonly #sessions: Sessions;
  readonly #notes: Notes;
  readonly #cleaned = new Map<string, string>();

  constructor(sessions: Sessions, notes: Notes) {
    [this.#sessions, this.#notes] = [sessions, notes];
  }

  /** One part of the system prompt joins the texts of several sources, and lists them beside it. */
  async cleanSystem(where: Where, part: SessionRequest["system"][number]): Promise<SessionRequest["system"][number]> {
    const sources = field(field(part.metadata, "experimental"), "instructions");
    let { text } = part;
    for (const source of Array.isArray(sources) ? strings(...sources.map((it) => field(it, "text"))) : [text]) {
      const cleaned = await this.cleanUpdate(where, source);
      text = text.replace(source, () => cleaned);
    }
    return { ...part, text };
  }

  /** Text of OpenCode's that may tell of servers or rules files. */
  async cleanUpdate(where: Where, update: string): Promise<string> {
    const news = FILE_UPDATE.exec(update);
    const [index, [heading = "", changed]] = [news?.index ?? update.length, news ?? []];
    let text = update.slice(0, index);
    for (const [content, name = ""] of text.matchAll(SERVERS)) {
      const bare = content.replace(/^ {4}/gm, "");
      const cleaned = await this.#clean(where, { kind: "rules", name, content: bare });
      if (cleaned !== bare) text = text.replace(content, () => `${cleaned.trimEnd().replace(/^/gm, "    ")}\n`);
    }
    const rest = update.slice(index);
    if (changed) return text + (await this.#cleanDiff(where, changed, rest));
    const start = heading.endsWith("\n") ? heading.length : 0;
    return text + rest.slice(0, start) + (await this.cleanFiles(where, rest.slice(start)));
  }

  /** A file can hold such a heading of its own. So it ends where the file on disk does, or else with the text. */
  async cleanFiles(where: Where, text: string): Promise<string> {
    const [heading, path = ""] = FILE.exec(text) ?? [];
    if (!heading) return text;
    const [rest, onDisk] = [text.slice(heading.length), await readFile(path, "utf8").catch(() => "")];
    const endsThere = onDisk && rest.startsWith(`${onDisk}\n\nInstructions from: `);
    const cleaned = await this.#clean(where, { kind: "rules", name: path, path, content: endsThere ? onDisk : rest });
    return heading + cleaned + (endsThere ? `\n\n${await this.cleanFiles(where, rest.slice(onDisk.length + 2))}` : "");
  }

  /** In the fence of a diff, a comment would count as visible code. */
  #cleanDiff(where: Where, path: string, text: string): Promise<string> {
    return this.#clean(where, { kind: "rules", name: path, content: text.replace(/^```(diff)?$/gm, "") });
  }

  async #clean(where: Where, artifact: Artifact & { content: string }): Promise<string> {
    const line = await this.#sessions.line(where.sessionID);
    const key = JSON.stringify([line.open.mode, artifact]);
    const known = this.#cleaned.get(key);
    if (known !== undefined) return known;
    const reply = await line.send({ event: "surface", artifacts: [artifact] });
    const cleaned = rulesText(artifact.content, this.#notes.rulings([artifact], reply)[0]);
    if (!reply.error) this.#cleaned.set(key, cleaned);
    return cleaned;
  }
}
