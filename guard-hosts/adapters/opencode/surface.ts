/** Keeps critical skills and tools out of OpenCode's lists, and cleans the others. */

import { readFileSync } from "node:fs";
import type { SkillEditor } from "@opencode/plugin/promise/skill";
import type { ToolEditor } from "@opencode/plugin/promise/tool";
import { sendBlocking } from "../shared/client.ts";
import type { Line } from "../shared/line.ts";
import type { Artifact, Ruling } from "../shared/protocol.ts";
import { fieldsOf, fileOf, SKILL_PATH } from "../shared/skill.ts";
import type { Notes } from "../shared/surface.ts";

/** OpenCode runs a transform again and again, mostly on the same few lists. */
const KEPT_LISTS = 8;

type Skill = Parameters<SkillEditor["add"]>[0];

export function addOwnSkill(skills: SkillEditor): void {
  skills.add({ id: "guard", name: "guard", path: SKILL_PATH, ...fieldsOf(readFileSync(SKILL_PATH, "utf8")) } as Skill);
}

/** A tool from outside has a JSON schema. One whose schema is code is part of OpenCode, or of a plugin. */
function isData(schema: unknown): boolean {
  return typeof schema === "object" && schema !== null && !("ast" in schema) && !("~standard" in schema);
}

export class Surface {
  /** Whether a list was emptied because guard failed. */
  hasFailed = false;
  readonly #line: Line;
  readonly #notes: Notes;
  /** The lists from which something was withheld, each with the sessions that guard knows it in. */
  readonly #poisoned = new Map<Artifact[], Set<string>>();
  readonly #rulings = new Map<string, Ruling[]>();

  constructor(line: Line, notes: Notes) {
    [this.#line, this.#notes] = [line, notes];
  }

  editSkills(editor: SkillEditor): void {
    const skills = editor.list().filter(({ path }) => path !== SKILL_PATH);
    const artifacts = skills.map(
      (it): Artifact => ({ kind: "skill", name: it.id, path: it.path, content: fileOf(it) }),
    );
    const rulings = this.#judge(artifacts);
    for (const [index, { id }] of skills.entries()) {
      const { withheld = true, content } = rulings[index] ?? {};
      if (withheld) editor.remove(id);
      else if (content !== undefined && content !== artifacts[index]?.content)
        editor.update(id, (skill) => Object.assign(skill, fieldsOf(content)));
    }
  }

  editTools(editor: ToolEditor): void {
    const tools = editor.list().filter(({ input }) => isData(input));
    const artifacts = tools.map(({ id: name, description, input, output }): Artifact => {
      const outputSchema = isData(output) ? output : undefined;
      return { kind: "tool", name, definition: { name, description, inputSchema: input, outputSchema } };
    });
    const rulings = this.#judge(artifacts);
    for (const [index, { id }] of tools.entries()) {
      const { withheld = true, definition } = rulings[index] ?? {};
      if (withheld) editor.remove(id);
      if (withheld || !definition) continue;
      const { description, inputSchema: input, outputSchema: output } = definition;
      editor.update(id, (tool) => Object.assign(tool, { description, input }, output ? { output } : {}));
    }
  }

  /** Has guard judge those lists in a session too, which then refuses to read or run the files of a withheld skill. */
  async extendTo(line: Line): Promise<void> {
    for (const [artifacts, known] of this.#poisoned) {
      if (!known.has(line.id) && !(await line.send({ event: "surface", artifacts })).error) known.add(line.id);
    }
  }

  /** Transforms cannot await. A whole list goes at once, since its entries may work together. */
  #judge(artifacts: Artifact[]): Ruling[] {
    const key = JSON.stringify(artifacts);
    const known = artifacts.length > 0 ? this.#rulings.get(key) : [];
    if (known) return known;
    const reply = sendBlocking(this.#line.id, this.#line.open, { event: "surface", artifacts });
    const rulings = this.#notes.rulings(artifacts, reply);
    if (this.#rulings.size === KEPT_LISTS) for (const kept of [this.#rulings, this.#poisoned]) kept.clear();
    if (!reply.error && rulings.some((it) => it.withheld)) this.#poisoned.set(artifacts, new Set());
    if (reply.error) this.hasFailed = true;
    else this.#rulings.set(key, rulings);
    return rulings;
  }
}
