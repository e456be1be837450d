package action

const (
	ccOptions = `-[cEgsSvw] -O* -Wall -Wextra -Werror -Wpedantic -Wshadow -pedantic -std= -D*=label -I* -L* -l* -fPIC
		-fsyntax-only -fsanitize= -pthread -shared -static -o=output`
	versionManagers = "{nvm fnm volta pyenv rbenv rvm goenv asdf sdk}"
)

// projectRows are the task runners, version managers, and tools that belong to no one language.
var projectRows = []row{
	{
		Command: "make|gmake", Effect: Step, Operands: "task task...", Respell: makeJobs,
		Options: `-C|--directory=folder -f|--file=loads -j|--jobs[=] -k|--keep-going -s|--silent -B|--always-make
			-n|--dry-run --no-print-directory -E|--eval=starts`,
	},
	{Command: "just", With: "-l|--list --summary", Effect: Reads, Options: "-u|--unsorted"},
	{
		Command: "just", Effect: Step, Options: "-q|--quiet -v|--verbose", Operands: "task later...", Traits: optionsFirst,
		Refine: recipes,
	},
	{Command: "task", With: "-l|--list -a|--list-all", Effect: Step},
	{
		Command: "task", Effect: Step, Options: "-s|--silent -v|--verbose -p|--parallel -d|--dir=folder",
		Operands: "task later...", Refine: tasksThenWords,
	},
	{Command: "mage", Effect: Step, Options: "-v", Operands: "task task..."},
	{
		Command: "{invoke|inv poe}", Effect: Step, Operands: "task later...", Traits: optionsFirst, Refine: recipes,
	},
	{
		Command: "bazel|bazelisk {build test query cquery coverage}", Effect: Step,
		Operands: "(//*,//*/*,//*/*/*,//*/*/*/*,:*,...)...",
		Options:  "-k|--keep_going -c= --test_output= --test_filter=label --nocache_test_results",
	},
	{Command: "bazel|bazelisk version", Effect: Reads},
	{Command: "pre-commit", Effect: Step, From: "pypi", Traits: helps},
	{
		Command: "{pre-commit prek} run", Effect: Step,
		Options: `-a|--all-files -v|--verbose --files --show-diff-on-failure --from-ref= --to-ref= --color=
			-c|--config=loads`,
		Operands: "passed...",
	},
	{Command: "{pre-commit lefthook husky} {install uninstall autoupdate}", Effect: Change},
	{Command: "lefthook run", Effect: Step, Options: "--all-files", Operands: "(pre-commit)"},

	{
		Command: "mise", Effect: Reads, Inherited: "-C|--cd=folder -q|--quiet", Operands: "task later...",
		Refine: miseTasks, Traits: helps | optionsFirst,
	},
	{
		Command: "mise run|r", Effect: Reads, Options: "-f|--force -j|--jobs=", Operands: "task later...",
		Traits: optionsFirst, Refine: miseTasks,
	},
	{Command: "mise exec|x", Effect: Step, Options: "-c|--command=line", Operands: "later...", Refine: miseExec},
	{
		Command: "mise {ls|list current which where version outdated}", Effect: Reads,
		Options: "-J|--json --current --installed", Operands: "label?",
	},
	{Command: "mise tasks", Effect: Reads, Options: "-J|--json -x|--extended --hidden --all"},
	{
		Command: "mise tasks {ls info deps}", Effect: Reads, Options: "-J|--json -x|--extended --hidden --all",
		Operands: "label?",
	},
	{Command: "mise {env|e set}", Operands: "any...", Traits: showsSecret},
	{
		Command: "mise {install|i use|u upgrade|up trust self-update}", Effect: Change, Options: "-g|--global -y|--yes",
		Operands: "package...", Traits: global,
	},
	{Command: "mise {generate|gen test-tool}", Effect: Change},
	{Command: "mise", With: "-v", Effect: Reads},
	{Command: "mise {uninstall prune implode}", Effect: Destroy, Traits: global | anyOption},
	{
		Command: versionManagers + " {ls|list current version versions which where root prefix}", Effect: Reads,
		Options: "--bare", Operands: "(*)?",
	},
	{Command: "{nvm fnm} use", Effect: Step, Options: "--lts --silent", Operands: "([0-9]*,v[0-9]*,default,node,lts/*)?"},
	{Command: "{pyenv rbenv asdf} exec", Effect: Reads, Operands: "command", Traits: wraps},
	{Command: versionManagers + " {install global default alias plugin}", Effect: Change, Traits: global | anyOption},
	{Command: versionManagers + " uninstall", Effect: Destroy, Traits: global | anyOption},
	{Command: "direnv exec", Operands: "opens command"},
	{Command: "direnv allow", Effect: Change, Traits: global},
	{Command: "nix {develop shell}", Options: "-c|--command", Operands: "command?"},

	{
		Command: "{cc gcc clang c++ g++ clang++}", Effect: Step, Options: ccOptions, Operands: "loads...", Traits: oneDash,
		Refine: takesNoOptionFile,
	},
	{Command: "clang-format", With: "-i", Effect: Step, Operands: "alters..."},
	{
		Command: "clang-format", Effect: Reads, Options: "-n|--dry-run --Werror -style|--style=", Operands: "opens...",
		Traits: oneDash, Refine: takesNoOptionFile,
	},
	{
		Command: "cmake", With: "--build=loads", Effect: Step, Options: "-j|--parallel[=] --config= -t|--target=task",
		Operands: "([0-9]*)?",
	},
	{
		Command: "cmake", Effect: Step,
		Options:  "-S=loads -B=alters -G=label -DCMAKE_BUILD_TYPE= -DBUILD_TESTING= -DCMAKE_EXPORT_COMPILE_COMMANDS=",
		Operands: "loads?",
	},
	{Command: "ctest", Effect: Step, Options: "-V -j= -R=label -E=label --output-on-failure --test-dir=folder"},
	{Command: "ninja", Effect: Step, Options: "-v -j= -C=folder", Operands: "task task..."},
	{Command: "dotnet", Effect: Reads, Options: "--info --list-sdks"},
	{
		Command: "dotnet {build test format}", Effect: Step,
		Options:  "-c|--configuration= -v|--verbosity= --filter=label --no-build --no-restore --verify-no-changes",
		Operands: "loads?",
	},
	{Command: "dotnet nuget push", Effect: Send, Traits: anyOption},
	{Command: "dotnet ef database drop", Effect: Destroy, Traits: anyOption},
	{Command: "{swift zig dart flutter} {build test analyze fmt format}", Effect: Step, Options: "--filter=label --check"},
	{
		Command: "mix {test compile format credo dialyzer}", Effect: Step,
		Options: "--check-formatted --strict --warnings-as-errors --failed --only=", Operands: "passed...",
	},
	{Command: "mix {ecto.drop ecto.reset ecto.rollback}", Effect: Destroy, Traits: anyOption},
	{
		Command: "{phpunit pest}", Effect: Step, Options: "--filter=label --testsuite=label --testdox --stop-on-failure",
		Operands: "loads...",
	},
	{Command: "composer {show outdated licenses validate}", Effect: Step, Options: "-D|--direct", Operands: "label?"},
	{Command: "composer install", Effect: Change, Options: "-n|--no-interaction --no-dev --prefer-dist", Traits: restores},
	{Command: "composer {require update remove}", Effect: Change, Options: "--dev", Operands: "package..."},
	{Command: "artisan", Traits: binstub},
	{
		Command: "artisan {test route:list migrate:status}", Effect: Step, Options: "--filter=label --parallel",
		Operands: "loads...",
	},
	{Command: "artisan {migrate db:seed key:generate}", Effect: Change, Traits: anyOption},
	{
		Command: `artisan {migrate:fresh migrate:refresh migrate:reset migrate:rollback db:wipe queue:flush queue:clear}`,
		Effect:  Destroy, Traits: anyOption,
	},

	{
		Command: "shellcheck", Effect: Reads, Options: "-[ax] -e|--exclude= -f|--format= -s|--shell= -S|--severity=",
		Operands: "opens...",
	},
	{Command: "shfmt", With: "-w", Effect: Step, Operands: "alters..."},
	{Command: "shfmt", Effect: Reads, Options: "-[dls] -i= -ci -bn -sr", Operands: "opens...", Traits: oneDash},
	{
		Command: "{hadolint actionlint}", Effect: Step,
		Options: "--ignore=label -f|--format=label -c|--config=loads --no-color -color", Operands: "opens...",
	},
	{
		Command: "yamllint", Effect: Step, Options: "-s|--strict -f|--format= -c=loads -d=(relaxed,default)",
		Operands: "opens...", From: "pypi",
	},
	{Command: "codespell", Effect: Step, Options: "-w -L=label -S|--skip=excluded", Operands: "alters...", From: "pypi"},
	{
		Command: "{typos vale}", Effect: Step, Options: "-w --diff", Operands: "(*.*,*/*,*/*/*)...",
		Refine: operandsArePaths,
	},
	{
		Command: "{buf taplo dprint sqlfluff} {lint format fmt check build generate}", Effect: Step,
		Options: "-w -d|--diff --check --dialect=", Operands: "loads...",
	},
	{
		Command: "protoc", Effect: Step,
		Options:  `-I|--proto_path=loads --go_out=alters --go-grpc_out=alters --python_out=alters --go_opt= --go-grpc_opt=`,
		Operands: "loads...", Refine: takesNoOptionFile,
	},
	{Command: "{mkdocs mdbook jekyll} build", Effect: Step, Options: "--strict -q|--quiet"},
	{Command: "mkdocs gh-deploy", Effect: Send, Traits: anyOption},
}
