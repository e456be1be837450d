package action

const (
	goBuildOptions = `-[anvx] -C=folder -race -msan -asan -cover -covermode= -coverpkg=label -trimpath -buildvcs[=]
		-buildmode= -mod= -p= -tags= -json -ldflags=label -gcflags=label -toolexec=starts `
	goTestOptions = `-short -failfast -fullpath -count= -cpu= -parallel= -shuffle= -timeout= -vet= -run=label
		-skip=label -list=label -bench=label -benchtime= -benchmem -fuzz=label -fuzztime= -update -c -o=output
		-coverprofile=output -cpuprofile=output -memprofile=output -blockprofile=output -mutexprofile=output
		-trace=output -exec=starts`
	cargoPackages = `-p|--package= --workspace --all --exclude= --manifest-path=loads -F|--features=label
		--all-features --no-default-features --target= `
	cargoBuildOptions = cargoPackages + `-r|--release --profile= --lib --bins --bin= --examples --example= --tests
		--test= --benches --bench= --all-targets -j|--jobs= --keep-going --message-format= --timings `
)

// goRows are Go's tools.
var goRows = []row{
	{Command: "go", Effect: Reads, Before: "-C=folder", Traits: oneDash, Respell: goFlags},
	{Command: "go version", Effect: Reads, Options: "-m -v", Operands: "opens..."},
	{Command: "go help", Effect: Reads, Operands: "label..."},
	{Command: "go env", With: "-w -u", Effect: Change, Operands: "any...", Traits: global},
	{Command: "go env", Effect: Reads, Options: "-json -changed", Operands: "label...", Traits: scripted, Refine: goEnv},
	{Command: "go doc", Effect: Reads, Options: "-all -c -cmd -short -src -u", Operands: "passed..."},
	{
		Command: "go list", Effect: Reads,
		Options:  "-[emu] -f=label -json[=] -deps -test -find -versions -retracted -tags= -mod=(readonly,vendor)",
		Operands: "passed...", Refine: goList,
	},
	{Command: "go mod {graph why verify}", Effect: Reads, Options: "-m -vendor", Operands: "passed..."},
	{Command: "go mod edit", With: "-json -print", Effect: Reads},
	{
		Command: "go mod edit", Effect: Change,
		Options: "-fmt -go= -require=name -droprequire=name -replace=any -dropreplace=name",
	},
	{Command: "go mod {tidy download vendor}", Effect: Step, Options: "-[evx] -diff -go= -compat="},
	{Command: "go {mod work} init", Effect: Step, Operands: "passed..."},
	{Command: "go work {sync use}", Effect: Step, Options: "-r", Operands: "loads..."},
	{Command: "go build", Effect: Step, Options: goBuildOptions + "-o=output", Operands: "passed...", Refine: goToolFlags},
	{
		Command: "go vet", Effect: Step, Options: goBuildOptions + "-vettool=starts", Operands: "passed...",
		Refine: goToolFlags,
	},
	{
		Command: "go test", Effect: Step, Options: goBuildOptions + goTestOptions, Operands: "passed...",
		Refine: goToolFlags,
	},
	{Command: "go {fmt fix generate}", Effect: Step, Options: "-[nvx] -diff -run=label -tags=", Operands: "passed..."},
	{Command: "go clean", With: "-modcache -i", Effect: Destroy, Traits: global},
	{Command: "go clean", With: "-cache", Effect: Change, Traits: global},
	{Command: "go clean", Effect: Step, Options: "-testcache", Operands: "passed..."},
	{Command: "go run", Options: "-race -tags= -mod= -exec=starts -toolexec=starts", Operands: "program", Refine: goRun},
	{Command: "go get", Effect: Change, Options: "-[tuv] -tool", Operands: "package..."},
	{
		Command: "go install", Effect: Change, Options: goBuildOptions, Operands: "package...", Traits: global,
		Refine: goToolFlags,
	},
	{Command: "go tool", Traits: scripted},
	{Command: "go tool cover", With: "-html=opens", Effect: Step, Options: "-o=output"},
	{Command: "go tool cover", Effect: Reads, Options: "-func=opens"},
	{
		Command: "go tool pprof", With: "-top -text -list=label -peek=label", Effect: Step,
		Options: "-cum -nodecount= -sample_index= -alloc_space -inuse_space", Operands: "loads...",
	},
	{
		Command: "go tool {golangci-lint staticcheck govulncheck gofumpt goimports gotestsum}", Effect: Step,
		Traits: ownSyntax, Refine: goTool,
	},

	{Command: "{gofmt gofumpt goimports}", With: "-w", Effect: Step, Operands: "alters..."},
	{
		Command: "{gofmt gofumpt goimports}", Effect: Reads, Options: "-[dels] -extra -local=label -r=label",
		Operands: "opens...", Traits: oneDash, Refine: listsGoFiles,
	},
	{Command: "golangci-lint", Effect: Reads, Traits: helps},
	{Command: "golangci-lint version", Effect: Reads},
	{
		Command: "golangci-lint {run fmt linters}", Effect: Step, Operands: "passed...",
		Options: `-v|--verbose -c|--config=loads --no-config --fix -d|--diff --fast --fast-only -n|--new --new-from-rev=
			--new-from-merge-base= --timeout= -E|--enable= -D|--disable= --enable-only= --disable-all --default=
			--build-tags= --tests[=] -j|--concurrency= --color= --max-issues-per-linter= --max-same-issues=
			--allow-parallel-runners --show-stats[=] --out-format=(line-number,colored-line-number,json,tab)`,
	},
	{Command: "golangci-lint {config cache} {verify path status}", Effect: Step},
	{
		Command: "{staticcheck govulncheck gosec errcheck revive deadcode ineffassign gocyclo}", Effect: Step,
		Options: "-checks=label -tags= -test -show= -over= -quiet -config=loads", Operands: "passed...", Traits: oneDash,
	},
	{
		Command: "gotestsum", Effect: Step, Options: "-f|--format= --junitfile=output", Operands: "later...",
		Refine: gotestsum,
	},
	{Command: "benchstat", Effect: Reads, Operands: "opens..."},
	{Command: "{sqlc templ} {generate vet fmt compile}", Effect: Step},
	{Command: "goreleaser check", Effect: Step},
	{Command: "goreleaser release", Effect: Send, Traits: anyOption},
}

// rustRows are Rust's tools.
var rustRows = []row{
	{
		Command: "cargo", Effect: Reads, Options: "-V --list", Traits: helps, Respell: withoutToolchain,
		Inherited: "-q|--quiet -v|--verbose --color= --locked --offline --frozen",
	},
	{Command: "cargo {version locate-project pkgid verify-project}", Effect: Reads, Options: "--workspace"},
	{
		Command: "cargo tree", Effect: Reads,
		Options: cargoPackages + `-d|--duplicates -e|--edges= -i|--invert= --depth= --prefix= --no-dedupe
			-f|--format=label`,
	},
	{Command: "cargo metadata", Effect: Reads, Options: cargoPackages + "--no-deps --format-version="},
	{Command: "cargo {search info}", Effect: Reads, Options: "--limit=", Operands: "name"},
	{
		Command: "cargo {build|b check|c doc|d}", Effect: Step,
		Options: cargoBuildOptions + "--no-deps --document-private-items",
	},
	{
		Command: "cargo {test|t bench}", Effect: Step, Options: cargoBuildOptions + "--doc --no-run --no-fail-fast",
		Operands: "passed...",
	},
	{
		Command: "cargo {clippy fix}", Effect: Step,
		Options: cargoBuildOptions + "--fix --allow-dirty --allow-staged --no-deps", Operands: "later...",
		Refine: lintLevels,
	},
	{
		Command: "cargo fmt", Effect: Step, Options: "--all --check -p|--package= --manifest-path=loads",
		Operands: "(--check,-l,*.rs,*/*.rs,*/*/*.rs)...", Refine: operandsArePaths,
	},
	{
		Command: "cargo nextest {run list}", Effect: Step,
		Options: cargoBuildOptions + "--no-fail-fast --no-capture --nocapture -E=label --retries=", Operands: "passed...",
	},
	{
		Command: "cargo {llvm-cov tarpaulin audit outdated machete expand}", Effect: Step,
		Options: cargoBuildOptions + "--html --lcov --summary-only",
	},
	{Command: "cargo {deny insta} {check test}", Effect: Step},
	{Command: "cargo clean", Effect: Step, Options: "-p|--package= -r|--release --doc"},
	{Command: "cargo run|r", Options: cargoBuildOptions, Operands: "any...", Refine: runsProject},
	{Command: "cargo fetch", Effect: Change, Traits: restores},
	{
		Command: "cargo {add remove|rm update generate-lockfile}", Effect: Change,
		Options:  "-p|--package=name -F|--features=label --dev --build --optional --no-default-features --precise=",
		Operands: "package...",
	},
	{Command: "cargo {new init}", Effect: Change, Options: "--lib --bin --name=", Operands: "alters?"},
	{
		Command: "cargo {install uninstall login}", Effect: Change, Forces: "-f|--force", Operands: "package...",
		Traits: global,
	},
	{Command: "cargo {publish yank owner release}", Effect: Send, Traits: anyOption},
	{
		Command: "rustc", Effect: Reads, Options: "-V -v --explain= --print=(cfg,sysroot,target-list,host-tuple)",
		Respell: withoutToolchain,
	},
	{
		Command: "rustc", Effect: Step, Options: "-[gO] --edition= --test --crate-type= -o=output", Operands: "loads",
		Refine: takesNoOptionFile,
	},
	{Command: "rustfmt", Effect: Step, Options: "-l --check --edition=", Operands: "alters..."},
	{Command: "rustup {show which}", Effect: Reads, Operands: "label?"},
	{Command: "rustup {toolchain target component} list", Effect: Reads, Options: "--installed -v"},
	{
		Command: "rustup {update default install toolchain target component override self}", Effect: Change,
		Traits: global | anyOption,
	},
	{Command: "rustup run", Effect: Step, Operands: "(stable,beta,nightly,1.*) command"},
}
