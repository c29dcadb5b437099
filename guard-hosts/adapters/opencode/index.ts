/**
 * guard for OpenCode. This plugin only translates OpenCode's events for `guard-cli serve`, which makes every decision.
 *
 * A hook that throws closes. But if `setup` or a transform throws, OpenCode runs on without the plugin and says nothing.
 */

import type { Plugin } from "@opencode/plugin";
import type { SessionContext, SessionPrompt, SessionRequest } from "@opencode/plugin/promise/session";
import { degraded } from "../shared/commands.ts";
import { withCleanFiles, withoutFiles } from "../shared/prompt.ts";
import { Notes } from "../shared/surface.ts";
import { field, textOf } from "../shared/values.ts";
import { addCommands, tell } from "./commands.ts";
import { type Context, lastTransform } from "./host.ts";
import { Messages } from "./messages.ts";
import { partsOf } from "./parts.ts";
import { Permissions } from "./permissions.ts";
import { addReviewer, REFERRAL, REVIEWER, refusalOfReviewer } from "./reviewer.ts";
import { Rules } from "./rules.ts";
import { Sessions } from "./sessions.ts";
import { addOwnSkill, Surface } from "./surface.ts";
import { cleanResult, Tools } from "./tools.ts";

const TEXT = { type: "string" };
const RPC = { id: "guard", methods: { probe: { input: TEXT, output: TEXT } }, events: {} };

async function setup(ctx: Context): Promise<() => void> {
  const [permissions, notes] = [new Permissions(ctx), new Notes()];
  const sessions = new Sessions(ctx, permissions);
  const [tools, rules, surface] = [
    new Tools(sessions),
    new Rules(sessions, notes),
    new Surface(sessions.folder, notes),
  ];
  const messages = new Messages(ctx, sessions, rules);
  const checkSkills = lastTransform(ctx.skill.transform, (skills) => surface.editSkills(skills));
  let offered = await sessions.folder.opened();

  /** Checks the skills that OpenCode has loaded by now, and makes up for a time in which guard did not work. */
  async function refresh(): Promise<void> {
    if (offered.error || surface.hasFailed) {
      [offered, surface.hasFailed] = [await sessions.folder.opened(), false];
      await Promise.all([ctx.agent.reload(), ctx.skill.reload(), ctx.tool.reload()]);
    }
    await checkSkills();
  }

  async function onPrompt({ sessionID, prompt }: SessionPrompt): Promise<void> {
    await refresh();
    const line = await sessions.line(sessionID);
    const reply = await line.send({
      event: "prompt",
      text: prompt.text,
      byPerson: true,
      midRun: await sessions.isAtWork(line),
    });
    // A question would hold up the request that sends the prompt.
    prompt.text = reply.error
      ? withoutFiles(prompt.text, textOf(reply))
      : await withCleanFiles(prompt.text, reply, (file) =>
          sessions.judgeResult({ sessionID }, { ...file, canAsk: false }),
        );
    if (line.open.parent) return;
    await surface.extendTo(line);
    for (const warning of offered.warnings ?? []) notes.all.add(warning);
    const news = [...(reply.error ? [degraded(reply.error)] : []), ...notes.takeNew(sessionID)];
    if (news.length > 0) await tell(ctx, sessionID, { text: news.join("\n"), isError: !!reply.error });
  }

  async function onRequest(request: SessionRequest & Partial<SessionContext>): Promise<void> {
    const { sessionID, agent = "", tools = {} } = request;
    const opened = await (await sessions.line(sessionID)).opened();
    request.messages = await messages.clean(request, request.messages);
    request.system = await Promise.all(request.system.map((part) => rules.cleanSystem(request, part)));
    const refers = offered.agent && agent !== REVIEWER && "subagent" in tools;
    const directive = opened.directive && (refers ? `${opened.directive} ${REFERRAL}` : opened.directive);
    const text = opened.error ? textOf(opened) : directive;
    if (text) request.system.push({ type: "text", text });
    for (const tool of Object.keys(tools)) if (refusalOfReviewer(agent, tool)) delete tools[tool];
  }

  /** `guard-cli doctor` looks at what the model would get of a page. */
  async function probe(page: unknown): Promise<string> {
    const call = { event: "result", tool: "guard_doctor", input: {}, content: "", canAsk: false } as const;
    const result = await cleanResult({ content: String(page) }, {}, (it) => sessions.folder.send({ ...call, ...it }));
    await sessions.folder.send({ event: "clear" });
    return String(field(partsOf(result)[0], "text"));
  }

  await ctx.tool.hook("execute.before", (event) => tools.before(event));
  await ctx.tool.hook("execute.after", (event) => tools.after(event));
  await ctx.permission.hook("evaluate", (event) =>
    event.metadata?.guard ? permissions.evaluate(event) : tools.evaluate(event),
  );
  await ctx.session.hook("prompt", onPrompt);
  await ctx.session.hook("context", (request) => {
    sessions.noteModelCall(request.sessionID);
    return onRequest(request);
  });
  for (const kind of ["compaction", "generate", "title"] as const) await ctx.session.hook(kind, onRequest);
  await ctx.tool.transform((editor) => surface.editTools(editor));
  await ctx.skill.transform((skills) => offered.skill && addOwnSkill(skills));
  await ctx.agent.transform((agents) => offered.agent && addReviewer(agents));
  await ctx.command.transform((commands) => addCommands(commands, ctx, sessions, notes));
  await ctx.rpc.register(RPC, { probe });
  return () => sessions.stop();
}

export default { id: "guard", setup } satisfies Plugin.Plugin;
