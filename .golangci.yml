version: "2"

run:
  relative-path-mode: gomod

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [nod/]

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocognit, gocritic, lll, misspell, nolintlint, revive, unconvert, unparam]
  exclusions:
    rules:
      - { path: _test\.go, linters: [lll] } # A test keeps each input on one line, where it can be searched for.
      - { path: ^internal/cli/, source: 'help:"', linters: [lll] } # A struct tag cannot be wrapped.
  settings:
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: exported
        - name: package-comments

    # Imports point inward, with internal/lazy at the centre. Tests are exempt: they may import backends and fakes.
    # A package name is a prefix unless it ends in $, and the longer of an allow and a deny wins.
    depguard:
      rules:
        leaves:
          files:
            - "${base-path}/store/*.go"
            - "${base-path}/presence/**"
            - "${base-path}/internal/secrets/**"
            - "!$test"
          deny:
            - { pkg: nod/, desc: this package imports nothing of ours }
        backends:
          files: ["${base-path}/store/*/**", "!$test"]
          list-mode: lax
          allow: [nod/store$, nod/store/internal/]
          deny:
            - { pkg: nod/, desc: a backend imports only the store contract }
        auto:
          files: ["${base-path}/auto/*.go", "!$test"]
          list-mode: lax
          allow: [nod/auto/action$, nod/auto/origin$, nod/auto/judge$, nod/auto/internal/, nod/internal/lazy$]
          deny:
            - { pkg: nod/, desc: "auto imports only action, origin and the judge's contract" }
        cards:
          files: ["${base-path}/cards/**", "!$test"]
          list-mode: lax
          allow: [nod/auto$, nod/auto/action$, nod/auto/origin$, nod/internal/lazy$]
          deny:
            - { pkg: nod/, desc: cards imports only what it describes }
        judges:
          files: ["${base-path}/auto/*/**", "!$test"]
          list-mode: lax
          allow: [nod/auto/action$, nod/auto/judge$, nod/auto/judge/internal/, nod/auto/internal/, nod/auto/action/shell$, nod/internal/lazy$, nod/internal/provider$, nod/internal/work$]
          deny:
            - { pkg: nod/, desc: nothing below auto imports auto }
        session:
          files: ["${base-path}/session/**", "!$test"]
          list-mode: lax
          allow: [nod/auto$, nod/auto/action$, nod/auto/judge$, nod/auto/origin$, nod/cards$, nod/presence$]
          deny:
            - { pkg: nod/, desc: "session imports only auto, presence and cards" }
            - { pkg: context, desc: a transition does no I/O }
        surfaces:
          files: ["${base-path}/surfaces/*.go", "!$test"]
          list-mode: lax
          allow: [nod/cards$, nod/internal/lazy$]
          deny:
            - { pkg: nod/, desc: surfaces imports only cards }
        platforms:
          files: ["${base-path}/surfaces/*/**", "!$test"]
          list-mode: lax
          allow: [nod/cards$, nod/surfaces$, nod/surfaces/internal/, nod/internal/lazy$, nod/internal/work$]
          deny:
            - { pkg: nod/, desc: a platform imports only surfaces and cards }
        records:
          files: ["${base-path}/internal/records/**", "!$test"]
          list-mode: lax
          allow: [nod/internal/secrets$, nod/internal/work$, nod/internal/lazy$]
          deny:
            - { pkg: nod/internal/, desc: &inward "gate, inbox, outbox, team and records each import only those after them" }
        team:
          files: ["${base-path}/internal/team/**", "!$test"]
          list-mode: lax
          allow: [nod/internal/secrets$, nod/internal/work$, nod/internal/records$, nod/internal/lazy$]
          deny:
            - { pkg: nod/internal/, desc: *inward }
        outbox:
          files: ["${base-path}/internal/outbox/**", "!$test"]
          list-mode: lax
          allow: [nod/internal/secrets$, nod/internal/work$, nod/internal/records$, nod/internal/team$, nod/internal/lazy$]
          deny:
            - { pkg: nod/internal/, desc: *inward }
        inbox:
          files: ["${base-path}/internal/inbox/**", "!$test"]
          list-mode: lax
          allow: [nod/internal/secrets$, nod/internal/work$, nod/internal/records$, nod/internal/team$, nod/internal/outbox$, nod/internal/lazy$]
          deny:
            - { pkg: nod/internal/, desc: *inward }
        gate:
          files: ["${base-path}/internal/gate/**", "!$test"]
          list-mode: lax
          allow: [nod/internal/secrets$, nod/internal/work$, nod/internal/records$, nod/internal/team$, nod/internal/outbox$, nod/internal/inbox$, nod/internal/lazy$]
          deny:
            - { pkg: nod/internal/, desc: *inward }
        config:
          files: ["${base-path}/internal/config/**", "!$test"]
          list-mode: lax
          allow: [nod/auto$, nod/internal/team$, nod/internal/lazy$, nod/surfaces$]
          deny:
            - { pkg: nod/, desc: "config imports only auto, surfaces and team, for their types" }
        wiring:
          files: [$all, "!${base-path}/cmd/nod/**", "!$test"]
          list-mode: lax
          allow: [nod/auto/action, nod/auto/origin, nod/auto/judge$, nod/auto/judge/internal/, nod/auto/internal/, nod/store/internal/, nod/surfaces/internal/]
          deny:
            - { pkg: nod/auto/, desc: only cmd/nod imports a judge }
            - { pkg: nod/store/, desc: only cmd/nod imports a backend }
            - { pkg: nod/surfaces/, desc: only cmd/nod imports a platform }
        fakes:
          files: [$all, "!${base-path}/internal/testkit/**", "!$test"]
          deny:
            - { pkg: nod/internal/testkit, desc: fakes belong to tests }

        # A vendor SDK appears in one folder.
        bbolt:
          files: [$all, "!${base-path}/store/bolt/**", "!$test"]
          deny:
            - { pkg: go.etcd.io/bbolt, desc: it belongs in store/bolt }
        go-redis:
          files: [$all, "!${base-path}/store/redis/**", "!$test"]
          deny:
            - { pkg: github.com/redis/go-redis, desc: it belongs in store/redis }
        miniredis:
          files: [$all, "!${base-path}/internal/testkit/testredis/**", "!$test"]
          deny:
            - { pkg: github.com/alicebob/miniredis, desc: it belongs in internal/testkit/testredis }
        telegram:
          files: [$all, "!${base-path}/surfaces/telegram/**", "!$test"]
          deny:
            - { pkg: github.com/go-telegram-bot-api/, desc: it belongs in surfaces/telegram }
        slack:
          files: [$all, "!${base-path}/surfaces/slack/**", "!$test"]
          deny:
            - { pkg: github.com/slack-go/, desc: it belongs in surfaces/slack }
        discord:
          files: [$all, "!${base-path}/surfaces/discord/**", "!$test"]
          deny:
            - { pkg: github.com/bwmarrin/discordgo, desc: it belongs in surfaces/discord }
        mcp:
          files:
            - $all
            - "!${base-path}/internal/mcp/**"
            - "!${base-path}/internal/agent/toolbox/**"
            - "!${base-path}/internal/testkit/**"
            - "!$test"
          deny:
            - { pkg: github.com/modelcontextprotocol/, desc: it belongs in internal/mcp and the toolbox }
        go-openai:
          files: [$all, "!${base-path}/auto/judge/openai/**", "!${base-path}/internal/agent/**", "!$test"]
          deny:
            - { pkg: github.com/sashabaranov/go-openai, desc: it belongs in auto/judge/openai and internal/agent }
        sh:
          files: [$all, "!${base-path}/auto/action/shell/**", "!$test"]
          deny:
            - { pkg: mvdan.cc/sh, desc: it belongs in auto/action/shell }
