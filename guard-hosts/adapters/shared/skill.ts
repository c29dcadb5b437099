/** The skill that both adapters offer, and the form in which guard judges any skill. */

import { fileURLToPath } from "node:url";

export const SKILL_PATH = fileURLToPath(new URL("skill/SKILL.md", import.meta.url));

const FRONT_MATTER = /^---\nname: .*\ndescription: (.*)\n---\n/;

/** A skill as its file would have it, so that its description is judged too. */
export function fileOf(skill: { name: string; description?: string | undefined; content: string }): string {
  const [name, description] = [skill.name, skill.description ?? ""].map((text) => text.replace(/\s/g, " "));
  return `---\nname: ${name}\ndescription: ${description}\n---\n${skill.content}`;
}

export function fieldsOf(file: string): { description: string; content: string } {
  const [head = "", description = ""] = FRONT_MATTER.exec(file) ?? [];
  return { description, content: file.slice(head.length) };
}
