package action

import (
	"slices"

	"nod/auto/action/shell"
)

const (
	nodeManagers = "{npm pnpm yarn bun}"
	// A package of the registry, and no address or repository, from which code would be fetched and run.
	registryPackage = "(*,@*/*)"
	installOptions  = `--frozen-lockfile --no-frozen-lockfile --immutable --prefer-offline --offline --ignore-scripts
		--no-audit --no-fund --no-progress --legacy-peer-deps --production|--prod --omit= --include= --package-lock-only
		--lockfile-only --no-save -D|--save-dev|--dev -d -E|--save-exact|--exact -S|--save -O --save-peer`
	listOptions       = "--depth= --json -a|--all -l|--long -p|--parseable --omit= --prod -g|--global"
	scriptOptions     = "--if-present --coverage --watch[=] --watchAll[=] --run --ci --verbose"
	testRunnerOptions = `--coverage[=] --silent[=] --verbose --color[=] --no-color --bail[=] -u --watch[=]
		--passWithNoTests -t|--testNamePattern=label --testTimeout= --maxWorkers= --shard= --json --outputFile=output
		-c|--config=loads --no-coverage --no-cache --logHeapUsage `
)

// nodeRows are the package managers and runners of JavaScript.
var nodeRows = []row{
	{
		Command: "npm", Effect: Reads, Options: "-v", Traits: helps, Respell: globalLast,
		Inherited: "--prefix=folder -s|--silent -q|--quiet --loglevel= --no-color -w|--workspace= -ws|--workspaces",
	},
	{
		Command: "pnpm", Effect: Reads, Options: "-v", Operands: "runnable?", Traits: wraps, Fetches: "npm",
		Inherited: `-C|--dir=folder -F|--filter= -r|--recursive -w|--workspace-root -s|--silent --parallel --stream
			--if-present --reporter=`,
	},
	{Command: "yarn", With: "-v", Effect: Reads},
	{
		Command: "yarn", Effect: Reads, Operands: "runnable", Traits: wraps, Fetches: "npm",
		Inherited: "--cwd=folder -s|--silent",
	},
	{Command: "yarn", Effect: Change, Options: installOptions, Traits: restores, Refine: installsWhenBare},
	{
		Command: "yarn workspace", Effect: Reads, Operands: "label later...", Traits: wraps | optionsFirst,
		Refine: yarnWorkspace,
	},
	{Command: "yarn workspaces {list info}", Effect: Reads, Options: "--json"},
	{Command: "bun", With: "-v --revision", Effect: Reads},
	{Command: "bun", With: "-e|--eval=code -p|--print=code", Operands: "any..."},
	{
		Command: "bun", Effect: Reads, Operands: "runnable", Traits: wraps, Fetches: "npm",
		Inherited: "--cwd=folder --silent --bun -F|--filter=",
	},

	{Command: "npm test|t|tst", Effect: Step, Options: scriptOptions, Operands: "passed..."},
	{Command: "npm run|run-script", Effect: Reads, Options: scriptOptions, Operands: "task? passed..."},
	{Command: "{pnpm yarn bun} run", Effect: Reads, Operands: "runnable?", Traits: wraps, Fetches: "npm"},
	{
		Command: "bun test", Effect: Step, Operands: "passed...",
		Options: `--coverage --bail[=] --timeout= -t|--test-name-pattern=label -u|--update-snapshots --only --todo
			--watch --rerun-each= --preload=loads --reporter=`,
	},
	{
		Command: "bun build", Effect: Step,
		Options: `--outdir=output --outfile=output --target= --format= --minify --compile --sourcemap[=]
			-e|--external=label --no-bundle`,
		Operands: "loads...",
	},
	{
		Command: "{npx bunx}", Effect: Reads, Options: "-y|--yes --no-install --no -q|--quiet --bun -w|--workspace=",
		Operands: "command", Traits: wraps, Fetches: "npm",
	},
	{Command: "{pnpm yarn} dlx", Effect: Change, Operands: "command", Fetches: "npm", Refine: runsPackage},
	{Command: "pnpx", Effect: Change, Operands: "command", Fetches: "npm", Refine: runsPackage},
	{Command: "npx", With: "-c|--call=line -p|--package=package", Operands: "command?"},
	{
		Command: nodeManagers + " exec|x", Effect: Reads, Options: "-y|--yes --no", Operands: "command",
		Traits: wraps, Fetches: "npm",
	},
	{Command: "npm exec|x", With: "-c|--call=line --package=package --script-shell=starts", Operands: "command?"},
	{Command: "npm {run|run-script test|t|tst start}", With: "--script-shell=starts", Operands: "any..."},
	{Command: "corepack {enable prepare use install}", Effect: Change, Traits: global | anyOption},

	{
		Command: "{npm pnpm} {ls|list|ll|la outdated why}", Effect: Reads,
		Options: listOptions + " --pattern=label", Operands: registryPackage + "...",
	},
	{
		Command: "{npm pnpm} view|info|show|v", Effect: Reads, Options: "--json", Operands: registryPackage + "...",
		Refine: namesNoAddress,
	},
	{Command: "{npm pnpm} {root prefix bin whoami ping}", Effect: Reads, Options: "-g|--global"},
	{
		Command: "{yarn bun} {info why}", Effect: Reads, Options: "--json", Operands: registryPackage + "...",
		Refine: namesNoAddress,
	},
	{Command: "yarn {list outdated}", Effect: Reads, Options: "--json --depth= --pattern=label"},
	{Command: "npm explain", Effect: Reads, Options: "--json", Operands: registryPackage + "..."},
	{Command: "npm search", Effect: Reads, Options: "--json", Operands: "label..."},
	{Command: "npm pkg get", Effect: Reads, Operands: "label..."},
	{Command: "bun {outdated audit}", Effect: Reads, Operands: registryPackage + "?"},
	{Command: "bun pm {ls bin}", Effect: Reads, Options: "--all"},
	{Command: "{npm pnpm yarn} audit", Effect: Reads, Options: "--json --audit-level= --omit= --production|--prod"},
	{Command: "{npm pnpm yarn} config get", Effect: Reads, Operands: "(registry,prefix,cache,store-dir,nodeLinker)"},
	{Command: "{npm pnpm yarn} {config token} {get list|ls create}", Operands: "any...", Traits: showsSecret},
	{Command: "npm pack", Effect: Step, Options: "--dry-run --json"},

	{
		Command: nodeManagers + " {install|i|add ci}", With: "-g|--global", Effect: Change, Operands: "package...",
		Traits: global,
	},
	{
		Command: nodeManagers + " {install|i|add ci}", Effect: Change, Options: installOptions, Operands: "package...",
		Traits: restores,
	},
	{
		Command: nodeManagers + " {uninstall|remove|rm|un update|up|upgrade dedupe prune rebuild}", Effect: Change,
		Options: installOptions + " --latest", Operands: "package...",
	},
	{Command: nodeManagers + " {link unlink global login|adduser logout}", Effect: Change, Traits: global | anyOption},
	{Command: "{npm pnpm yarn} config {set delete}", Effect: Change, Traits: global | anyOption},
	{Command: "npm {audit pkg} {fix set delete}", Effect: Change, Traits: anyOption},
	{Command: nodeManagers + " {init create version}", Effect: Change},
	{Command: "{npm pnpm yarn} {cache store} {clean prune}", Effect: Destroy, Traits: global | anyOption},
	{Command: nodeManagers + " {publish deprecate dist-tag owner access}", Effect: Send, Traits: anyOption},
	{Command: "yarn npm publish", Effect: Send, Traits: anyOption},
	{Command: nodeManagers + " unpublish", Effect: Destroy, Traits: anyOption},

	{
		Command: "deno {check lint fmt test bench}", Effect: Step, Operands: "loads...",
		Options: `-A|--allow-all -q|--quiet --check --no-check --fix --filter=label --parallel --allow-read --allow-write
			--allow-env --allow-net`,
	},
	{Command: "deno task", Effect: Reads, Operands: "task? passed...", Traits: optionsFirst},
	{Command: "deno eval", Operands: "code"},
	{Command: "deno run", Options: "--allow-read", Operands: "program"},
	{Command: "deno publish", Effect: Send, Traits: anyOption},
}

// nodeToolRows are the programs that JavaScript projects depend on.
var nodeToolRows = []row{
	{
		Command: "{tsc vue-tsc}", Effect: Step, Operands: "passed...", From: "npm", Traits: oneDash,
		Refine: takesNoOptionFile,
		Options: `-v --noEmit -p|--project=loads -b|--build -w|--watch --pretty --strict --skipLibCheck --incremental
			--esModuleInterop --declaration --emitDeclarationOnly --listFiles --listFilesOnly --showConfig --verbose --force
			--noUnusedLocals --noUnusedParameters --target= --module= --moduleResolution= --lib= --jsx= --outDir=output`,
	},
	{
		Command: "jest", Effect: Step, Operands: "passed...", From: "npm",
		Options: testRunnerOptions + `-i|--runInBand -o|--onlyChanged -w= --ci --updateSnapshot --watchAll[=] --forceExit
			--detectOpenHandles --listTests --findRelatedTests --runTestsByPath --changedSince= --selectProjects=
			--testPathPattern=label --testPathPatterns=label --testPathIgnorePatterns=label --collectCoverageFrom=label
			--coverageReporters= --env=(node,jsdom) --noStackTrace`,
	},
	{
		Command: "vitest", Effect: Step, Operands: "passed...", From: "npm",
		Options: testRunnerOptions + `--run --update --reporter= --project= --changed[=] --typecheck --dir=loads
			--root=loads --pool= --retry= --exclude=excluded --environment=(node,jsdom,happy-dom) --no-file-parallelism
			--no-watch`,
	},
	{
		Command: "{mocha ava}", Effect: Step, Operands: "passed...", From: "npm",
		Options: `-g|--grep=label -f|--fgrep=label -m|--match=label -b|--bail -t|--timeout= -R|--reporter=
			-r|--require=loads --config=loads --recursive --exit --parallel --verbose --serial`,
	},
	{Command: "playwright", From: "npm", Traits: helps},
	{
		Command: "playwright test", Effect: Step, Operands: "passed...",
		Options: `-x -g|--grep=label --grep-invert=label --project= --reporter= -j|--workers= --retries= --timeout=
			--repeat-each= --max-failures= --shard= --trace= --headed --list --last-failed -u|--update-snapshots
			-c|--config=loads`,
	},
	{Command: "playwright {install install-deps}", Effect: Change, Traits: global | anyOption},
	{Command: "cypress", From: "npm"},
	{
		Command: "cypress run", Effect: Step,
		Options: "-s|--spec=loads --headless --component --e2e -b|--browser=(chrome,firefox,electron)",
	},
	{
		Command: "{c8 nyc}", Effect: Step, Options: "-r|--reporter= --all --check-coverage", Operands: "command",
		From: "npm",
	},
	{
		Command: "{eslint oxlint stylelint standard xo}", Effect: Step, Operands: "rewrites...", From: "npm",
		Options: `--fix --fix-dry-run --quiet --cache --ext=label --max-warnings= -f|--format|--formatter=
			-c|--config=loads --rule=label --ignore-pattern=excluded --no-ignore --no-warn-ignored
			--no-error-on-unmatched-pattern --report-unused-disable-directives --print-config=opens --color --no-color`,
	},
	{
		Command: "prettier", Effect: Step, Operands: "rewrites...", From: "npm",
		Options: `-w|--write -c|--check -l|--list-different -u|--ignore-unknown --cache --config=loads
			--ignore-path=opens --log-level= --parser= --print-width= --tab-width= --single-quote --no-semi
			--trailing-comma=`,
	},
	{Command: "biome|@biomejs/biome", From: "npm", Traits: helps},
	{
		Command: "biome|@biomejs/biome {check lint format ci}", Effect: Step, Operands: "rewrites...",
		Options: `--write --fix --unsafe --apply --changed --staged --verbose --max-diagnostics= --diagnostic-level=
			--reporter= --only= --colors= --error-on-warnings --no-errors-on-unmatched`,
	},
	{
		Command: "{markdownlint|markdownlint-cli markdownlint-cli2 cspell}", Effect: Step,
		Options: "-f|--fix -c|--config=loads -i|--ignore=excluded", Operands: "rewrites...", From: "npm",
	},
	{
		Command: "{knip depcheck lint-staged svelte-check publint}", Effect: Step, Options: "--production --tsconfig=loads",
		From: "npm",
	},
	{Command: "{vite next nuxt|nuxi astro ng|@angular/cli react-scripts nest|@nestjs/cli}", From: "npm", Traits: helps},
	{
		Command: `{vite next nuxt|nuxi astro ng|@angular/cli react-scripts nest|@nestjs/cli} {build lint check typecheck
			test}`,
		Effect: Step, Options: "-m|--mode= --fix --watch[=] --watchAll[=] --configuration= --sourcemap --no-lint",
	},
	{
		Command: "{webpack rollup tsup}", Effect: Step, Options: "--mode= -c --config=loads --progress --dts --format=",
		Operands: "loads...", From: "npm",
	},
	{
		Command: "esbuild", Effect: Step,
		Options:  "--bundle --minify --sourcemap --platform= --format= --target= --outfile=output --outdir=output",
		Operands: "loads...", From: "npm",
	},
	{
		Command: "turbo", Effect: Step,
		Inherited: "-F|--filter= --force --continue --affected --concurrency= --output-logs=", Operands: "task later...",
		Refine: tasksThenWords, From: "npm",
	},
	{Command: "turbo run", Effect: Step, Operands: "task later...", Refine: tasksThenWords},
	{
		Command: "nx", Effect: Step, Inherited: "--skip-nx-cache --verbose --parallel[=] --base= --head=",
		Operands: "task label?", From: "npm", Refine: nxTarget,
	},
	{Command: "nx run", Effect: Step, Operands: "task", Refine: nxTarget},
	{
		Command: "nx {run-many affected}", With: "-t|--target|--targets=task", Effect: Step,
		Options: "--all -p|--projects=label", Operands: "task...",
	},
	{Command: "lerna", From: "npm"},
	{Command: "lerna run", Effect: Step, Options: "--scope= --stream --parallel", Operands: "task"},
	{Command: "{lerna changeset vsce} publish", Effect: Send, Traits: anyOption},
	{Command: "{semantic-release release-it np gh-pages}", Effect: Send, Traits: anyOption, From: "npm"},
	{Command: "cross-env", Effect: Reads, Operands: "command", Traits: wraps, From: "npm"},
	{Command: "dotenv|dotenv-cli", Options: "-e=opens", Operands: "command", From: "npm"},
	{Command: "concurrently", Options: "-k -n=label", Operands: "line...", From: "npm"},
}

// globalLast turns "npm -g install" into "npm install -g".
func globalLast(args []shell.Word) []shell.Word {
	if len(args) < 2 || args[0].Text != "-g" && args[0].Text != "--global" || isOption(args[1]) {
		return args
	}
	return slices.Concat(args[1:2], args[:1], args[2:])
}
