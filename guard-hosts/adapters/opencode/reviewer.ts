/** The subagent that reads what comes from outside, and can do nothing but read. */

import { readFileSync } from "node:fs";
import type { AgentEditor } from "@opencode/plugin/promise/agent";
import { fieldsOf } from "../shared/skill.ts";

export const REVIEWER = "document-reviewer";
const TOOLS = ["read", "glob", "grep"];
const STEPS = 20;

export const REFERRAL = `Hand files from outside the repository (downloads, exports, PDF and Office files, saved pages) to the ${REVIEWER} subagent, with what you need to know of them, and work from its report.`;

export function addReviewer(agents: AgentEditor): void {
  const { description, content } = fieldsOf(readFileSync(new URL("../shared/reviewer.md", import.meta.url), "utf8"));
  agents.update(REVIEWER, (agent) => {
    const rule = (effect: "allow" | "ask" | "deny", action: string, resource = "*") => ({ action, resource, effect });
    Object.assign(agent, { mode: "subagent", description, system: content.trim(), steps: STEPS });
    agent.permissions.push(
      rule("deny", "*"),
      ...TOOLS.map((tool) => rule("allow", tool)),
      rule("ask", "read", "*.env"),
      rule("ask", "read", "*.env.*"),
      rule("allow", "read", "*.env.example"),
      rule("ask", "external_directory"),
    );
  });
}

/** Why `agent` may not use `tool`. Rules in a config file come after the reviewer's own, and cannot change this. */
export function refusalOfReviewer(agent: string, tool: string): string | undefined {
  const isRefused = agent === REVIEWER && !TOOLS.includes(tool);
  return isRefused ? `guard denied this call: ${REVIEWER} has only ${TOOLS.join(", ")}.` : undefined;
}
