// Gatewright's plugin for OpenCode. It passes events to `gatewright hook`, which decides everything.
import { execFile } from "node:child_process"
import { randomUUID } from "node:crypto"
import { delimiter, join } from "node:path"
import { fileURLToPath } from "node:url"

const PREFIX = ""
const WORKFLOWS = []
const BIN = fileURLToPath(new URL("../gatewright/bin", import.meta.url))
const LAUNCHER =
  process.platform === "win32" ? ["cmd.exe", "/d", "/c", join(BIN, "gatewright.cmd")] : ["/bin/sh", join(BIN, "gatewright")]
const TOOLS = new Set(["write", "edit", "apply_patch", "bash", "skill"])
const BROKEN = { systemMessage: "The Gatewright hook could not run, so no approval is being enforced." }

export const Gatewright = async ({ client, directory }) => {
  const roots = new Map()

  // A subagent has a session of its own, and is held by the conversation that it came from.
  async function rootOf(id) {
    if (!roots.has(id)) {
      const parent = (await client.session.get({ path: { id } })).data?.parentID
      roots.set(id, parent ? await rootOf(parent) : id)
    }
    return roots.get(id)
  }

  function run(event) {
    return new Promise((resolve) => {
      const options = ["hook", "--host=opencode", `--prefix=${PREFIX}`]
      const [program, ...start] = LAUNCHER
      const child = execFile(program, [...start, ...options], { cwd: directory }, (error, output) => {
        try {
          resolve(error ? BROKEN : JSON.parse(output || "{}"))
        } catch {
          resolve(BROKEN)
        }
      })
      child.stdin?.on("error", () => resolve(BROKEN)).end(JSON.stringify(event))
    })
  }

  async function ask(name, session, fields) {
    const answer = await run({ session_id: await rootOf(session), cwd: directory, hook_event_name: name, ...fields })
    const { permissionDecisionReason, additionalContext } = answer.hookSpecificOutput ?? {}
    const refusal = answer.reason ?? permissionDecisionReason
    if (answer.systemMessage) show(answer.systemMessage)
    return { refusal, context: additionalContext }
  }

  function show(message) {
    // Without a terminal there is nowhere to show it.
    client.tui.showToast({ body: { message, variant: "info", duration: 15000 } }).catch(() => {})
  }

  return {
    "command.execute.before": async (input, output) => {
      if (!WORKFLOWS.some((name) => input.command === PREFIX + name)) return
      // The user's and the project's plugin get the same object, and must count one approval between them.
      input.gatewrightId ??= randomUUID()
      const fields = { command_name: input.command, command_args: input.arguments, prompt_id: input.gatewrightId }
      const { refusal, context } = await ask("UserPromptExpansion", input.sessionID, fields)
      if (refusal) {
        // A plugin cannot cancel a command, so the model gets the refusal in place of the workflow.
        show(refusal)
        const text = `The person's command was refused. Tell them this, and do nothing more:\n${refusal}`
        output.parts.splice(0, output.parts.length, { type: "text", text })
      } else if (context) {
        output.parts.push({ type: "text", text: context, synthetic: true })
      }
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (!TOOLS.has(tool)) return
      const { refusal } = await ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args })
      if (refusal) throw new Error(refusal)
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!TOOLS.has(tool)) return
      const { refusal, context } = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args })
      for (const note of [context, refusal]) if (note) result.output += `\n\n${note}`
    },
    "shell.env": async (_, { env }) => {
      env.GATEWRIGHT_AGENT_SHELL = "1"
      // Of two skills with one name OpenCode may keep Claude Code's, which expects the tool on the PATH.
      env.PATH = `${env.PATH ?? process.env.PATH}${delimiter}${BIN}`
    },
    event: async ({ event }) => {
      const session = event.type === "session.idle" && event.properties.sessionID
      if (session && roots.get(session) === session) await ask("Stop", session, {})
    },
  }
}
