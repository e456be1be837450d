// nod's plugin for opencode. `nod hook install opencode` writes it, and `nod hook uninstall opencode` removes it.
import { spawn } from "node:child_process"
import { createInterface } from "node:readline"

const command = ["nod", "hook", "opencode"]
// The user's copy of this plugin and a project's are both given each call. One of them asks.
const asked = (globalThis[Symbol.for("nod.asked")] ??= new WeakSet())

// run gives one event to the hook and resolves to its answer. A failure is a denial.
const run = (event, { signal, tell, flags = [] } = {}) =>
  new Promise((resolve) => {
    const deny = (why) => resolve({ decision: "deny", reason: `Not run: nod's hook failed (${why}).` })
    const child = spawn(command[0], [...command.slice(1), ...flags], { signal })
    let answer = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (answer += text))
    createInterface({ input: child.stderr }).on("line", (line) => tell?.(line))
    child.on("error", (error) => deny(error.message))
    child.on("close", (status, killedBy) => {
      try {
        resolve(JSON.parse(answer))
      } catch {
        deny(killedBy ?? `exit status ${status}`)
      }
    })
    child.stdin.on("error", () => {}) // The close event reports it.
    child.stdin.end(JSON.stringify(event))
  })

// asGiven undoes the quotes that `opencode run` puts around an argument with a space in it.
const asGiven = (part) => ({ ...part, text: process.argv.find((arg) => part.text === `"${arg.replaceAll('"', '\\"')}"`) ?? part.text })

export const Nod = async ({ client, directory }) => {
  const parents = new Map()
  const calls = new Map() // By session, then by call: { stop, allowed }.
  const lastWords = new Map() // By session.
  const questions = new Map() // By request: what stops its hook.
  // `opencode run` ends with its turn.
  const listening = process.argv.slice(2, 3).includes("run") ? [] : ["--listen"]

  const rootOf = async (id) => {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id } })).data.parentID)
    return parents.get(id) ? rootOf(parents.get(id)) : id
  }
  // A task may go on in any session. In a main one, its prompt would pass for the owner's.
  const checkResumed = async (id, from) => {
    const root = await rootOf(from)
    if (id === root || (await rootOf(id).catch(() => "")) !== root)
      throw new Error("nod: Not run: task_id is not a subagent of this session. Leave it out to start a new one.")
  }
  const send = async (name, input, output, options) =>
    run({ hook_event_name: name, cwd: directory, root_session_id: await rootOf(input.sessionID), input, output }, options)
  const report = (name) => async (input, output) => {
    await send(name, input, output).catch(() => {}) // Only a call is ever blocked.
  }
  const tell = (message) => client.tui.showToast({ body: { message, variant: "info", duration: 60000 } }).catch(() => {})

  const finished = async (sessionID) => {
    const text = lastWords.get(sessionID)
    if (!lastWords.delete(sessionID)) return // It may say twice that it is idle.
    const { prompt } = await send("session.idle", { sessionID }, { text }, { flags: listening })
    if (!prompt) return
    // The reply goes to the agent and the model that had the turn.
    const { data } = await client.session.messages({ path: { id: sessionID } })
    const { agent, model } = data.findLast(({ info }) => info.role === "user").info
    await client.session.promptAsync({ path: { id: sessionID }, body: { agent, model, parts: [{ type: "text", text: prompt }] } })
  }
  const questioned = async ({ id, sessionID, questions: list }) => {
    questions.set(id, new AbortController())
    const input = { tool: "question", sessionID, args: { questions: list } }
    const { answers } = await send("question.asked", input, {}, { signal: questions.get(id).signal })
    // The plugin's client has no method for this.
    if (questions.delete(id) && answers) await client._client.post({ url: `/question/${id}/reply`, body: { answers } })
  }

  return {
    "chat.message": (input, output) => {
      lastWords.set(input.sessionID, "")
      return report("chat.message")(input, { ...output, parts: output.parts.map(asGiven) })
    },
    "experimental.text.complete": (input, output) => {
      lastWords.set(input.sessionID, output.text)
      return report("experimental.text.complete")(input, output)
    },
    "tool.execute.before": async (input, output) => {
      if (asked.has(output)) return
      asked.add(output)
      if (input.tool === "task" && output.args?.task_id) await checkResumed(output.args.task_id, input.sessionID)
      const call = { stop: new AbortController() }
      calls.set(input.sessionID, (calls.get(input.sessionID) ?? new Map()).set(input.callID, call))
      const answer = await send("tool.execute.before", input, output, { signal: call.stop.signal, tell })
      if (answer.decision !== "allow" && answer.decision !== "none") throw new Error(answer.reason ?? "Not run: nod gave no answer.")
      call.allowed = answer.decision === "allow"
    },
    "tool.execute.after": async (input, output) => {
      calls.get(input.sessionID)?.delete(input.callID)
      await report("tool.execute.after")(input, output)
    },
    event: async ({ event }) => {
      const { type, properties } = event
      if (asked.has(event)) return
      asked.add(event)
      const open = calls.get(properties?.sessionID)
      if (type === "session.idle") {
        // The turn ended or was interrupted, so its cards are withdrawn.
        open?.forEach((call) => call.stop.abort())
        calls.delete(properties.sessionID)
        await finished(properties.sessionID).catch(() => {}) // nod tells the owner of a reply that was lost.
      } else if (type === "question.asked") {
        await questioned(properties).catch(() => {}) // Its own dialog stays.
      } else if (type === "question.replied" || type === "question.rejected") {
        questions.get(properties.requestID)?.abort()
      } else if (type === "permission.asked" && open?.get(properties.tool?.callID)?.allowed) {
        await client.postSessionIdPermissionsPermissionId({
          path: { id: properties.sessionID, permissionID: properties.id },
          body: { response: "once" },
        })
      } else if (type === "permission.asked") {
        await report(type)(properties, { text: `It needs the permission ${properties.permission}.` })
      }
    },
  }
}
