openapi: 3.0.3
info:
  title: nod
  version: "1"
  description: |
    An agent's host opens a session, reports what was said, and posts each tool call before it runs it.
    Run a call only on a 200 whose `status` is `allowed`. No route can approve a call or answer a question.

    `x-scope` is the least scope that a route needs: `agent`, then `host`, then `admin`.
    Limits on text are in bytes of UTF-8. In a request, `null` is the same as leaving a field out.
    A body holds at most 4 MiB, nested at most 64 deep, with no duplicate key.
    An unknown route is a 404 and an unknown method a 405, each with an `Error`.
servers:
  - url: http://127.0.0.1:7460
security:
  - token: []

paths:
  /v1/sessions:
    get:
      operationId: listSessions
      summary: List sessions
      x-scope: admin
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {$ref: "#/components/responses/SessionPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    put:
      operationId: openSession
      summary: Create or change a session
      description: Safe to repeat. A field that is left out stays.
      x-scope: host
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SessionOptions"}
      responses:
        "200": {$ref: "#/components/responses/Session"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: getSession
      summary: Describe a session
      x-scope: agent
      responses:
        "200": {$ref: "#/components/responses/Session"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/events:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: recordEvent
      summary: Report something that was said or returned
      description: An `owner` event, and the field `session`, need the scope `host`.
      x-scope: agent
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/EventRequest"}
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/calls:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: submitCall
      summary: Submit a call, or poll it
      description: |
        While the answer is `pending`, post the same body again. The first post fixes the call.
        A closed connection withdraws nothing.
      x-scope: agent
      parameters:
        - $ref: "#/components/parameters/wait"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Call"}
            example: {id: "1", tool: shell, args: {command: rm old-notes.txt}, claim: 5f0c2e9a}
      responses:
        "200": {$ref: "#/components/responses/Outcome"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/calls/{call}:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: call, in: path, required: true, description: The call's id., schema: {type: string}}
    delete:
      operationId: withdrawCall
      summary: Withdraw an unclaimed call and its card
      x-scope: agent
      parameters:
        - name: desk
          in: query
          description: How the agent's own prompt was answered. A no is a denial. A yes approves nothing, and says that the call has run. Needs the scope `host`.
          schema: {type: string, enum: ["yes", "no"]}
      responses:
        "200": {$ref: "#/components/responses/Outcome"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/questions:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: askQuestion
      summary: Ask the owner to pick an option, or poll for the answer
      x-scope: agent
      parameters:
        - $ref: "#/components/parameters/wait"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Question"}
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/questions/{question}:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: question, in: path, required: true, description: The question's id., schema: {type: string}}
    delete:
      operationId: withdrawQuestion
      summary: Withdraw an unanswered question and its card
      x-scope: agent
      responses:
        "200": {$ref: "#/components/responses/Answer"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/notices:
    parameters:
      - $ref: "#/components/parameters/id"
    post:
      operationId: postNotice
      summary: Tell the owner that the agent has finished, or waits
      x-scope: agent
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Notice"}
      responses:
        "200": {$ref: "#/components/responses/NoticeStatus"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/notices/{notice}:
    parameters:
      - $ref: "#/components/parameters/id"
      - {name: notice, in: path, required: true, description: The notice's id., schema: {type: string}}
    delete:
      operationId: withdrawNotice
      summary: Say that nobody waits for replies to a notice any more
      x-scope: agent
      parameters:
        - $ref: "#/components/parameters/after"
      responses:
        "200": {$ref: "#/components/responses/NoticeStatus"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/replies:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: listReplies
      summary: Collect the owner's replies to notices
      description: nod records each as an owner's message the first time that it is collected. Do not post it as an event.
      x-scope: host
      parameters:
        - $ref: "#/components/parameters/wait"
        - $ref: "#/components/parameters/after"
      responses:
        "200": {$ref: "#/components/responses/ReplyPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/sessions/{id}/audit:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: listAudit
      summary: List a session's audit events, oldest first
      x-scope: admin
      parameters:
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/cursor"
      responses:
        "200": {$ref: "#/components/responses/AuditPage"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/status:
    get:
      operationId: getStatus
      summary: Tell how this process is doing
      x-scope: admin
      responses:
        "200": {$ref: "#/components/responses/Status"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/explain:
    get:
      operationId: explainCall
      summary: Tell the way that a call took
      x-scope: admin
      parameters:
        - {name: session, in: query, description: By default the session of this process's latest call., schema: {type: string}}
        - {name: call, in: query, description: By default the session's latest., schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Explanation"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/presence:
    post:
      operationId: heartbeat
      summary: Say that the owner is here
      x-scope: host
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                owner: {$ref: "#/components/schemas/Owner"}
      responses:
        "200": {$ref: "#/components/responses/Empty"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /healthz:
    get:
      operationId: health
      summary: Check that the process serves
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}

  /readyz:
    get:
      operationId: ready
      summary: Check that the store answers too
      security: []
      responses:
        "200": {$ref: "#/components/responses/Healthy"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /metrics:
    get:
      operationId: metrics
      summary: Read Prometheus metrics
      security: []
      responses:
        "200":
          description: Go and process metrics, and nod_calls_total.
          content:
            text/plain:
              schema: {type: string}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}

  parameters:
    after:
      name: after
      in: query
      description: |
        The `next` of an earlier answer. It confirms that the agent has got the replies so far, and needs the scope `host`.
        The owner is told of a reply that is not collected within a minute, or not confirmed within a minute of that.
      schema: {type: string}
    id:
      name: id
      in: path
      required: true
      description: The session's id, which the host picks.
      schema: {$ref: "#/components/schemas/ID"}
    wait:
      name: wait
      in: query
      description: How long to wait for an outcome, at most 60s. 0 answers at once.
      schema: {type: string, default: 30s}
    limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
    cursor:
      name: cursor
      in: query
      description: The last page's `next`.
      allowEmptyValue: true
      schema: {type: string}

  responses:
    Empty:
      description: Done.
      content: {application/json: {schema: {$ref: "#/components/schemas/Empty"}}}
    Healthy:
      description: All is well.
      content: {application/json: {schema: {$ref: "#/components/schemas/Healthy"}}}
    Session:
      description: The session.
      content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}
    SessionPage:
      description: A page of sessions.
      content: {application/json: {schema: {$ref: "#/components/schemas/SessionPage"}}}
    AuditPage:
      description: A page of audit events.
      content: {application/json: {schema: {$ref: "#/components/schemas/AuditPage"}}}
    Status:
      description: How this process is doing.
      content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
    Explanation:
      description: The call's steps, guards and answers.
      content: {application/json: {schema: {$ref: "#/components/schemas/Explanation"}}}
    Outcome:
      description: What has become of the call so far.
      content: {application/json: {schema: {$ref: "#/components/schemas/Outcome"}}}
    Answer:
      description: What has become of the question so far.
      content: {application/json: {schema: {$ref: "#/components/schemas/Answer"}}}
    NoticeStatus:
      description: What has become of the notice so far.
      content: {application/json: {schema: {$ref: "#/components/schemas/NoticeStatus"}}}
    ReplyPage:
      description: The replies that have not been confirmed, oldest first.
      content: {application/json: {schema: {$ref: "#/components/schemas/ReplyPage"}}}
    BadRequest:
      description: An unknown field or query parameter, a wrong type or value, or malformed JSON.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unauthorized:
      description: No token, or an unknown one.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Forbidden:
      description: The token's scope or owner does not fit.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    NotFound:
      description: There is no such session, call, question or notice.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Conflict:
      description: It would change a call, a question, or a session's owner or workspace.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    TooLarge:
      description: The body is over 4 MiB.
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Busy:
      description: The session has too many live calls or open questions.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Unavailable:
      description: The store failed, or nod is stopping. Send the same request again.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}

  headers:
    RetryAfter:
      description: Seconds to wait.
      required: true
      schema: {type: integer}

  schemas:
    ID: {type: string, minLength: 1, maxLength: 1024, description: Text with no control characters.}
    Owner:
      type: string
      nullable: true
      description: A name, or an account such as `telegram:1001`. By default the token's owner, or the only one.
    Mode: {type: string, enum: [auto, ask, shadow, "off"]}

    SessionOptions:
      type: object
      nullable: true
      description: As the field `session` of a call or an event, it is applied first and needs the scope `host`.
      additionalProperties: false
      properties:
        owner: {$ref: "#/components/schemas/Owner"}
        title: {type: string, nullable: true, maxLength: 1024, description: Starts each card.}
        workspace: {type: string, nullable: true, maxLength: 4096, description: An absolute path. It cannot change.}
        chat:
          type: string
          nullable: true
          maxLength: 1024
          description: "Where its cards go: the owner's own chat, a group's, or a thread in one. Empty means home."
        on_away: {type: string, nullable: true, enum: [reject, wait, null]}
        on_down: {type: string, nullable: true, enum: [pause, ask, null]}
        card_ttl: {type: string, nullable: true, example: 30m, description: At most 7 days.}
        folders: {$ref: "#/components/schemas/Folders"}
        agent_folders:
          type: object
          nullable: true
          description: Where the agent keeps files of its own. It replaces the last one whole.
          additionalProperties: false
          properties:
            scratch: {$ref: "#/components/schemas/Folders"}
            plans: {$ref: "#/components/schemas/Folders"}
            memory: {$ref: "#/components/schemas/Folders"}
            library: {$ref: "#/components/schemas/Folders"}

    Folders:
      type: array
      nullable: true
      maxItems: 32
      description: Absolute paths with no symbolic link. The list replaces the last one.
      items: {type: string, minLength: 2, maxLength: 1024}

    Event:
      type: object
      additionalProperties: false
      required: [type]
      properties:
        id: {type: string, nullable: true, maxLength: 1024, description: An event whose id was seen before is ignored.}
        type: {type: string, enum: [owner, agent, other, subagent_prompt, result, answer], description: "`owner` and `answer` are consent, and need the scope `host`."}
        text: {type: string, nullable: true, description: "Required, but for a result and a plan. For an answer, what was picked: up to 4,000 bytes."}
        question: {type: string, nullable: true, maxLength: 4000, description: For an answer only. What the owner was asked at the keyboard.}
        plan: {type: string, nullable: true, maxLength: 262144, description: "For an answer only, in place of question and text. The plan that the owner approved at the keyboard."}
        tool: {type: string, nullable: true, maxLength: 256, description: "For a result only, which requires it."}
        args: {type: object, nullable: true, additionalProperties: true, description: For a result only.}
        uncounted: {type: boolean, nullable: true, description: For `other` only. A prompt that is not known to be the owner's.}
        lost: {type: boolean, nullable: true, description: For `other` only. It stands for words that may be the owner's and cannot be passed on.}
        call: {type: string, nullable: true, maxLength: 1024, description: "For a result only. The id of its call, for a team's audit log."}
        failed: {type: boolean, nullable: true, description: For a result only. The call did not work.}

    EventRequest:
      type: object
      description: An event, which may also open its session.
      additionalProperties: false
      required: [type]
      properties:
        id: {type: string, nullable: true, maxLength: 1024, description: An event whose id was seen before is ignored.}
        type: {type: string, enum: [owner, agent, other, subagent_prompt, result, answer], description: "`owner` and `answer` are consent, and need the scope `host`."}
        text: {type: string, nullable: true, description: "Required, but for a result and a plan. For an answer, what was picked: up to 4,000 bytes."}
        question: {type: string, nullable: true, maxLength: 4000, description: For an answer only. What the owner was asked at the keyboard.}
        plan: {type: string, nullable: true, maxLength: 262144, description: "For an answer only, in place of question and text. The plan that the owner approved at the keyboard."}
        tool: {type: string, nullable: true, maxLength: 256, description: "For a result only, which requires it."}
        args: {type: object, nullable: true, additionalProperties: true, description: For a result only.}
        uncounted: {type: boolean, nullable: true, description: For `other` only. A prompt that is not known to be the owner's.}
        lost: {type: boolean, nullable: true, description: For `other` only. It stands for words that may be the owner's and cannot be passed on.}
        call: {type: string, nullable: true, maxLength: 1024, description: "For a result only. The id of its call, for a team's audit log."}
        failed: {type: boolean, nullable: true, description: For a result only. The call did not work.}
        session: {$ref: "#/components/schemas/SessionOptions"}

    Call:
      type: object
      additionalProperties: false
      required: [id, tool]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        tool:
          type: string
          minLength: 1
          maxLength: 256
          description: "`server.tool`, or one of shell, read, search, edit, write, fetch, websearch, task and skill."
        args: {type: object, nullable: true, additionalProperties: true}
        claim:
          type: string
          nullable: true
          maxLength: 1024
          description: |
            A fresh random value for one attempt to run the call, kept across its polls. The first `allowed` binds
            the call to it. Without one, `allowed` is answered exactly once.
        description: {type: string, nullable: true, maxLength: 65536, description: What the tool does.}
        says:
          type: string
          nullable: true
          maxLength: 65536
          description: What the agent says that this call is for. Only its card shows it, as the agent's words; no judge does.
        read_only: {type: boolean, nullable: true, description: The tool's hint. Believed only from a host.}
        own_state:
          type: boolean
          nullable: true
          description: The tool touches only the agent's own state, such as its to-do list. Believed only from a host.
        subagent: {type: boolean, nullable: true, description: A subagent makes the call.}
        cwd: {type: string, nullable: true, maxLength: 4096, description: Where relative paths start. By default the workspace.}
        links:
          type: object
          nullable: true
          maxProperties: 256
          description: The real path of each path that goes through a symbolic link.
          additionalProperties: {type: string, minLength: 1, maxLength: 4096}
        desk: {type: boolean, nullable: true, description: "The agent can show its own prompt. The post returns as soon as a card waits that this may answer. Believed only from a host."}
        unchecked: {type: boolean, nullable: true, description: "The client gave up looking for links, so the call asks."}
        absent:
          type: array
          nullable: true
          maxItems: 256
          description: Those of the call's paths that do not exist. Believed only from a host.
          items: {type: string, minLength: 1, maxLength: 4096}
        branch: {type: string, nullable: true, maxLength: 256, description: Git's current branch in cwd. Believed only from a host.}
        destructive: {type: boolean, nullable: true, description: The tool's hint. Believed from anyone.}
        abandon_after:
          type: string
          nullable: true
          example: 90s
          description: From 1s to 24h. The call is cancelled when nobody has polled it for that long.
        session: {$ref: "#/components/schemas/SessionOptions"}
        events:
          type: array
          nullable: true
          maxItems: 64
          description: Recorded in order before the call. A poll does not record them again.
          items: {$ref: "#/components/schemas/Event"}

    Question:
      type: object
      additionalProperties: false
      required: [id, question]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        question: {type: string, minLength: 1, maxLength: 262144, description: "Up to 4,000 bytes, unless it is a plan."}
        plan: {type: boolean, nullable: true, description: "The question is a plan, and the options are `Approve plan` and `Keep planning`."}
        free_text: {type: boolean, nullable: true, description: A reply in the owner's own words answers it too.}
        multiple: {type: boolean, nullable: true, description: A reply with several numbers picks those options.}
        abandon_after: {type: string, nullable: true, example: 90s, description: As for a call.}
        options:
          type: array
          nullable: true
          minItems: 2
          maxItems: 10
          uniqueItems: true
          description: Required, but for a plan. With the question, they must fit on one card.
          items: {type: string, minLength: 1, maxLength: 1000}

    Notice:
      type: object
      additionalProperties: false
      required: [id, text]
      properties:
        id: {$ref: "#/components/schemas/ID"}
        text: {type: string, maxLength: 262144, description: The agent's last words.}
        stuck: {type: boolean, nullable: true, description: The agent waits for something that only the keyboard can give.}
        if_away:
          type: boolean
          nullable: true
          description: Hold it back until `hook.notify_after` has passed since the last `owner` or `answer` event.

    NoticeStatus:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [held, posted, ended, "off"], description: "`off` is for `if_away` with `hook.notify_after: never`."}

    ReplyPage:
      type: object
      required: [items, next]
      properties:
        items:
          type: array
          maxItems: 8
          items: {$ref: "#/components/schemas/Reply"}
        next: {type: string, description: Send it as `after` once the agent has got these.}

    Reply:
      type: object
      required: [id, text]
      properties:
        id: {type: string}
        text: {type: string, description: "Up to 16 KiB, with secrets masked."}

    Empty: {type: object}

    Healthy:
      type: object
      required: [status]
      properties:
        status: {type: string, enum: [ok]}

    Session:
      type: object
      required: [id, owner, mode, paused, pending]
      properties:
        id: {type: string}
        owner: {type: string}
        title: {type: string}
        workspace: {type: string}
        folders: {type: array, items: {type: string}}
        chat: {type: string}
        mode: {$ref: "#/components/schemas/Mode"}
        paused: {type: boolean}
        pending:
          type: array
          items: {$ref: "#/components/schemas/PendingCall"}

    PendingCall:
      type: object
      required: [id, tool, preview]
      properties:
        id: {type: string}
        tool: {type: string}
        preview: {type: string, description: "The arguments, masked and clipped."}

    Outcome:
      type: object
      required: [id, status, reason, message, note]
      properties:
        id: {type: string}
        status: {type: string, enum: [pending, allowed, refused], description: A refusal is final for its id.}
        reason:
          type: string
          description: Empty while the call is pending.
          enum: ["", rule, read, routine, authorized, grant, owner, unchecked,
            denied, expired, away, model_down, paused, cancelled, undeliverable, already_claimed]
        message: {type: string, description: A sentence for the agent.}
        note: {type: string, description: What the owner wrote when denying.}
        desk: {type: boolean, description: "A card waits, and the agent may show its own prompt beside it."}
        wants_result: {type: boolean, description: The audit log will record a result event that names this call.}

    Answer:
      type: object
      required: [status, selected]
      properties:
        status: {type: string, enum: [pending, answered, expired]}
        selected: {type: string, description: "The option's text, once answered."}
        text: {type: string, description: "What the owner wrote: an answer in their own words, several options joined by commas, or what to change in a plan."}

    Explanation:
      type: object
      required: [session, call, tool, preview, status, steps]
      properties:
        session: {type: string}
        call: {type: string}
        tool: {type: string}
        preview: {type: string, description: "The arguments, masked and clipped."}
        status: {type: string, enum: [judging, rechecking, pending, approved, claimed, refused]}
        reason: {type: string}
        why: {type: string, description: The card's sentence.}
        by: {type: string, description: Who decided.}
        steps:
          type: array
          description: In order, up to the one that settled the call. If that is a guard, the other guards follow.
          items: {$ref: "#/components/schemas/Step"}
        targets:
          type: array
          description: The first 16 targets that consent depends on, if the call came as far as the guards.
          items:
            type: object
            required: [role, value, origin]
            properties:
              role: {type: string}
              value: {type: string}
              origin: {type: string, enum: [owner, agreed, listed, content, nowhere]}
              source: {type: string, description: "The tool whose result held it, or `other` or `subagent_prompt`."}
        judge: {$ref: "#/components/schemas/Judgement"}
        shadow:
          type: object
          description: In mode shadow, what mode auto would have done. `steps` and `judge` are then mode auto's.
          required: [runs]
          properties:
            runs: {type: boolean}
            reason: {type: string}
            why: {type: string}
        input:
          type: object
          description: What the judge saw, masked. Only the process that asked has it, for its latest 64 requests.
          required: [evidence, questions]
          properties:
            evidence: {type: object, additionalProperties: true}
            questions: {type: array, items: {type: object, additionalProperties: true}}
            requests:
              type: array
              description: The same as it was sent, each with its `name` (`consent` and `harm`, or `whole`), `evidence` and `questions`.
              items: {type: object, additionalProperties: true}

    Step:
      type: object
      required: [name]
      properties:
        name: {type: string, description: For people. Names may change between versions.}
        guard: {type: boolean}
        fired: {type: boolean, description: It applies to this call.}
        settles: {type: boolean}
        why: {type: string}

    Judgement:
      type: object
      required: [yes_at, no_at]
      properties:
        model: {type: string}
        answers: {type: object, additionalProperties: {type: number}}
        failure: {type: string, description: Why there are no answers.}
        yes_at: {type: number}
        no_at: {type: number}

    AuditEvent:
      type: object
      required: [seq, time, type]
      properties:
        seq: {type: integer, format: int64}
        time: {type: string, format: date-time}
        type:
          type: string
          description: |
            `call` for each status that a call takes, or one of `shadow`, `grant`, `retry_grant`, `question`,
            `notice`, `reply`, `card`, `vote`, `vote_lapsed`, `escalate`, `result`,
            `revoke`, `mode`, `new`, `pause`, `suspend`, `resume` and `recover`.
        call: {type: string, description: The id of the call or question.}
        tool: {type: string}
        hash: {type: string, description: A keyed hash of the exact call.}
        preview: {type: string}
        status: {type: string, description: "The step that it reached, such as `judging`, `pending`, `approved`, `claimed` or `refused`."}
        reason: {type: string}
        why: {type: string}
        note: {type: string}
        answers:
          type: object
          description: The judge's answer to each question.
          additionalProperties: {type: number}
        model: {type: string}
        by: {type: string, description: Who decided.}
        mode: {$ref: "#/components/schemas/Mode"}
        covers: {type: string, description: What a grant covers.}
        requester: {type: string, description: Who asked. It and the next four are there only with groups or members.}
        approvers: {type: array, items: {type: string}, description: Those whose approval stands.}
        group: {type: string, description: "The voter's group, or the one that was escalated to."}
        link: {type: string, description: The address of the call's card.}
        result: {type: string, enum: [worked, failed]}

    Status:
      type: object
      required: [mode, surfaces, owners, rules, judge]
      properties:
        mode: {$ref: "#/components/schemas/Mode"}
        surfaces: {type: array, items: {type: string}}
        not_receiving: {type: array, items: {type: string}, description: The surfaces from which no message or click arrives now.}
        owners: {type: array, items: {type: string}, description: Their names. A token that is tied to one sees only that one.}
        rules: {type: integer, description: How many are in force.}
        judge: {$ref: "#/components/schemas/JudgeStatus"}

    JudgeStatus:
      type: object
      required: [name]
      properties:
        name: {type: string}
        asked_at: {type: string, format: date-time, description: When this process last asked it. Left out if it never has.}
        error: {type: string, description: Why that request failed.}

    SessionPage:
      type: object
      required: [items, next]
      properties:
        items:
          type: array
          items: {$ref: "#/components/schemas/Session"}
        next: {type: string, description: The cursor for the rest. Empty at the end.}

    AuditPage:
      type: object
      required: [items, next]
      properties:
        items:
          type: array
          items: {$ref: "#/components/schemas/AuditEvent"}
        next: {type: string, description: The cursor for the rest. Empty at the end.}

    Error:
      type: object
      required: [error]
      properties:
        error:
          type: object
          required: [code, message]
          properties:
            code:
              type: string
              enum: [bad_request, unauthorized, forbidden, not_found, conflict, too_large, busy, unavailable]
            message: {type: string, description: Names the cause.}
