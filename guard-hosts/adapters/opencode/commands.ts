/** `/guard`, `/prompt-blocker` and `/guard-clear`, and the notes in which guard talks to the person. */

import type { CommandEditor } from "@opencode/plugin/promise/command";
import type { SessionRequest } from "@opencode/plugin/promise/session";
import { clearCommand, DESCRIPTIONS, guardCommand, type Shown } from "../shared/commands.ts";
import type { Line } from "../shared/line.ts";
import type { Notes } from "../shared/surface.ts";
import type { Context } from "./host.ts";
import type { Sessions } from "./sessions.ts";

/** A note's text for the model, which never gets it. The person sees its description. */
const NOTE = "A note from guard was shown to the person.";

export async function tell(ctx: Context, sessionID: string, { text, isError }: Shown): Promise<void> {
  await ctx.session.synthetic({
    sessionID,
    text: NOTE,
    description: text,
    metadata: { guard: { isError } },
    resume: false,
  });
}

export function isNote({ content: [first, ...others] }: SessionRequest["messages"][number]): boolean {
  return first?.type === "text" && first.text === NOTE && others.length === 0;
}

export function addCommands(commands: CommandEditor, ctx: Context, sessions: Sessions, notes: Notes): void {
  const add = (name: string, description: string, run: (line: Line, words: string) => Promise<Shown>) =>
    commands.add({
      name,
      description,
      execute: async ({ sessionID, prompt }) =>
        tell(ctx, sessionID, await run(await sessions.line(sessionID), prompt.text)),
    });
  const guard = (line: Line, words: string) => guardCommand(line, words, notes.all);
  add("guard", DESCRIPTIONS.guard, guard);
  add("prompt-blocker", "The same as /guard", guard);
  add("guard-clear", DESCRIPTIONS.clear, clearCommand);
}
