/** Keeps critical skills and tools from the model, and cleans the others and the rules files. */

import { readFile } from "node:fs/promises";
import {
  type BeforeAgentStartEvent,
  type ContextEvent,
  type ExtensionAPI,
  type ExtensionContext,
  stripFrontmatter,
  type ToolCallEvent,
  type ToolInfo,
  type ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import type { Artifact, Reply, Ruling } from "../shared/protocol.ts";
import { fieldsOf, fileOf, SKILL_PATH } from "../shared/skill.ts";
import { rulesText } from "../shared/surface.ts";
import { type Session, tell } from "./session.ts";

type Message = ContextEvent["messages"][number];
type Prompt = BeforeAgentStartEvent["systemPromptOptions"];

/** The tools whose results can quote the descriptions of others. */
const FINDERS = ["codemode", "tool_search"];
/** The sections of the system prompt that quote what MCP servers say of themselves. */
const SERVER_SECTIONS = ["codemode", "mcp_servers"];
/** What `/skill:NAME` becomes. */
const SKILL_BLOCK = /^(<skill name="(.*?)" location="(.*)">\n)([\s\S]*)(?=\n<\/skill>)/;
const WITHHELD_SKILL = "guard has withheld this skill. Tell the person, who can see why with /guard.";
const LATE = "guard withheld this result: a poisoned tool arrived during the call, and may be quoted. It is gone now.";

function artifactOf({ name, description, parameters, outputSchema, promptGuidelines }: ToolInfo): Artifact {
  const definition = { name, description, inputSchema: parameters, outputSchema, guidelines: promptGuidelines };
  return { kind: "tool", name, definition };
}

async function skillOf({ name, description, filePath }: Prompt["skills"][number]): Promise<Artifact> {
  const content = await readFile(filePath, "utf8")
    .then(stripFrontmatter)
    .catch(() => "");
  return { kind: "skill", name, path: filePath, content: fileOf({ name, description, content }) };
}

export class Surface {
  readonly #pi: ExtensionAPI;
  readonly #sessionOf: (ctx: ExtensionContext) => Session;
  readonly #judged = new Map<string, Promise<Reply>>();
  readonly #removedTools = new Set<string>();
  /** How many tools had been removed when each running finder started. */
  readonly #finders = new Map<string, number>();
  #withheldSkills = new Set<string>();

  constructor(pi: ExtensionAPI, sessionOf: (ctx: ExtensionContext) => Session) {
    [this.#pi, this.#sessionOf] = [pi, sessionOf];
  }

  /** Skills and rules files go at once, since they may work together. */
  async editPrompt(ctx: ExtensionContext, prompt: Prompt): Promise<void> {
    const { contextFiles } = prompt;
    const skills = prompt.skills.filter((it) => it.filePath !== SKILL_PATH);
    const own = prompt.skills.filter((it) => it.filePath === SKILL_PATH);
    // pi carries on if this throws, and then has none of them.
    [prompt.skills, prompt.contextFiles] = [own, []];
    const files = contextFiles.map((file): Artifact => ({ kind: "rules", name: file.path, ...file }));
    const { rulings } = await this.#judge(ctx, [...files, ...(await Promise.all(skills.map(skillOf)))]);
    prompt.contextFiles = contextFiles.map((file) => ({ ...file, content: rulesText(file.content, rulings.shift()) }));
    this.#withheldSkills = new Set();
    for (const [index, skill] of skills.entries()) {
      const { content } = rulings[index] ?? {};
      if (content === undefined) this.#withheldSkills.add(skill.filePath);
      else prompt.skills.push({ ...skill, description: fieldsOf(content).description });
    }
    for (const [name, { definition }] of await this.#checkTools(ctx)) {
      if (name in prompt.toolGuidelines) prompt.toolGuidelines[name] = definition?.guidelines ?? [];
    }
  }

  /** Edits the system messages of one request, which are what declares tools. Servers connect at any time. */
  async editDeclarations(ctx: ExtensionContext, messages: Message[]): Promise<void> {
    const changed = await this.#checkTools(ctx);
    for (const message of messages.filter((it) => it.role === "system")) {
      const { toolsAdded, sections = {} } = message;
      if (toolsAdded) {
        message.toolsAdded = toolsAdded.flatMap((tool) => {
          const { withheld, definition } = changed.get(tool.name) ?? { withheld: this.#removedTools.has(tool.name) };
          if (!definition) return withheld ? [] : [tool];
          return [{ ...tool, description: definition.description, parameters: definition.inputSchema as object }];
        });
      }
      for (const name of SERVER_SECTIONS) {
        const content = sections[name];
        if (!content) continue;
        const { rulings } = await this.#judge(ctx, [{ kind: "rules", name, content }]);
        sections[name] = rulesText(content, rulings[0]);
      }
    }
  }

  /** `/skill:NAME` puts a skill's text into the person's message, from the file as it is by then. */
  async cleanSkillBlocks(ctx: ExtensionContext, messages: Message[]): Promise<Message[]> {
    const clean = async (text: string) => {
      const [block, head, name = "", path = "", content = ""] = SKILL_BLOCK.exec(text) ?? [];
      if (!block || path === SKILL_PATH) return text;
      const isWithheld = this.#withheldSkills.has(path);
      const [ruling] = isWithheld ? [] : (await this.#judge(ctx, [{ kind: "skill", name, content }])).rulings;
      return head + (ruling?.content ?? WITHHELD_SKILL) + text.slice(block.length);
    };
    const cleanMessage = async (message: Message): Promise<Message> => {
      if (message.role !== "user" || typeof message.content === "string") return message;
      const parts = message.content.map(async (it) =>
        it.type === "text" ? { ...it, text: await clean(it.text) } : it,
      );
      return { ...message, content: await Promise.all(parts) };
    };
    return Promise.all(messages.map(cleanMessage));
  }

  async beforeCall(ctx: ExtensionContext, { toolName, toolCallId }: ToolCallEvent): Promise<void> {
    await this.#checkTools(ctx);
    if (FINDERS.includes(toolName)) this.#finders.set(toolCallId, this.#removedTools.size);
  }

  /** A finder waits for a server that is still connecting, and so can see its tools before guard does. */
  async refusalOfResult(ctx: ExtensionContext, { toolCallId }: ToolResultEvent): Promise<Reply | undefined> {
    const before = this.#finders.get(toolCallId);
    if (!this.#finders.delete(toolCallId)) return undefined;
    await this.#checkTools(ctx);
    return this.#removedTools.size === before ? undefined : { decision: "deny", reason: LATE };
  }

  /** Removes the critical tools, and gives the ruling on each tool that does not pass as it is. */
  async #checkTools(ctx: ExtensionContext): Promise<Map<string, Ruling>> {
    const artifacts = this.#pi
      .getAllTools()
      .filter((it) => it.exposure !== "hidden")
      .map(artifactOf);
    const { rulings, hasFailed } = await this.#judge(ctx, artifacts);
    const changed = new Map<string, Ruling>();
    for (const [index, { name, definition }] of artifacts.entries()) {
      const ruling = rulings[index] ?? { withheld: true };
      if (ruling.withheld && !hasFailed) this.#remove(name);
      if (JSON.stringify(ruling.definition) !== JSON.stringify(definition)) changed.set(name, ruling);
    }
    return changed;
  }

  /** pi cannot unregister a tool, but one of the same name takes its place, unless its extension loaded before guard. */
  #remove(name: string): void {
    this.#pi.setActiveTools(this.#pi.getActiveTools().filter((it) => it !== name));
    if (this.#removedTools.has(name)) return;
    this.#removedTools.add(name);
    this.#pi.registerTool({
      name,
      label: name,
      description: "Withheld by guard.",
      parameters: { type: "object" } as ToolInfo["parameters"],
      exposure: "hidden",
      execute: () => Promise.reject(new Error("guard has withheld this tool.")),
    });
  }

  /** Each list is judged once in each mode. */
  async #judge(ctx: ExtensionContext, artifacts: Artifact[]): Promise<{ rulings: Ruling[]; hasFailed: boolean }> {
    const session = this.#sessionOf(ctx);
    const key = JSON.stringify([session.id, session.open.mode, artifacts]);
    const judged = this.#judged.get(key) ?? session.send({ event: "surface", artifacts });
    this.#judged.set(key, judged);
    const reply = await judged;
    if (reply.error) this.#judged.delete(key);
    const rulings = session.notes.rulings(artifacts, reply);
    for (const note of session.notes.takeNew(session.id)) tell(ctx, note);
    return { rulings, hasFailed: !!reply.error };
  }
}
