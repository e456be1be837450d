package action

const (
	pipInstallOptions = `-q|--quiet -v -U|--upgrade -r|--requirement=loads -c|--constraint=loads -e|--editable=later
		--no-deps --no-cache-dir --no-build-isolation --dry-run`
	uvOptions = `--frozen --locked --no-sync --offline --dev --no-dev --all-extras --extra= --group= --all-groups
		--only-group= --package= --all-packages --no-project --isolated --active -p|--python=([23]*) `
	django = "manage.py|django-admin|django"
)

// pythonRows are Python's tools.
var pythonRows = []row{
	{
		Command: "pytest|py.test", Effect: Step, Operands: "passed...", From: "pypi", Refine: takesNoOptionFile,
		Options: `-[ls] -q|--quiet -v|--verbose -x|--exitfirst -k=label -m=label -r=label -n|--numprocesses= -c=loads
			-W=(error,ignore,default,always,error::*Warning,ignore::*Warning) -p=(no:*)
			-o=(addopts=,log_cli=*,log_cli_level=*) --maxfail= --tb= --lf|--last-failed --ff|--failed-first --nf
			--sw|--stepwise --co|--collect-only --no-header --no-summary --showlocals --full-trace --capture= --color=
			--durations= --disable-warnings --strict-markers --runxfail --cache-clear --fixtures --markers --setup-show
			--doctest-modules --ignore=excluded --ignore-glob=excluded --deselect=label --rootdir=loads --import-mode=
			--log-level= --log-cli-level= --junitxml|--junit-xml=output --timeout= --dist= --reruns= --count=
			--asyncio-mode= --reuse-db --snapshot-update --benchmark-only --benchmark-skip --cov[=] --no-cov --cov-branch
			--cov-fail-under= --cov-report=(term*,html,xml,json,lcov)`,
	},
	{
		Command: "{unittest doctest}", Effect: Step, Options: "-[bcfqv] -k=label -s=loads -t=loads -p=label",
		Operands: "passed...", From: "pypi",
	},
	{Command: "{py_compile compileall}", Effect: Step, Options: "-[fq]", Operands: "opens...", From: "pypi"},
	{
		Command: "tox", Effect: Step, Options: "-[lqrv] -p|--parallel -e=later", Operands: "passed...", From: "pypi",
		Refine: testEnvironments,
	},
	{
		Command: "nox", Effect: Step, Options: "-[rR] -l|--list -s|--session=later", Operands: "passed...", From: "pypi",
		Refine: testEnvironments,
	},
	{Command: "tox run|r", Effect: Step, Options: "-[qrv] -e=later", Operands: "passed...", Refine: testEnvironments},
	{Command: "coverage", From: "pypi"},
	{
		Command: "coverage run", With: "-m", Effect: Step, Options: "-[ap] --branch --source=", Operands: "command",
		Fetches: "pypi",
	},
	{
		Command: "coverage {report html xml json lcov combine}", Effect: Step,
		Options: "-m|--show-missing --skip-covered --fail-under= --include=label --omit=label",
	},
	{Command: "ruff", From: "pypi", Traits: helps},
	{Command: "ruff {version rule linter}", Effect: Reads, Operands: "label?"},
	{
		Command: "ruff {check format}", Effect: Step, Operands: "rewrites...",
		Options: `--fix --no-fix --unsafe-fixes --fix-only --show-fixes --check --diff --statistics --preview --no-cache
			-q|--quiet -v --select= --extend-select= --ignore= --exclude=excluded --line-length= --target-version=
			--output-format= --config=loads`,
	},
	{
		Command: "{black isort autopep8 yapf autoflake pyupgrade}", Effect: Step, Operands: "rewrites...", From: "pypi",
		Options: `--check --check-only --diff -q|--quiet -v -S -i|--in-place -r|--recursive -l|--line-length= --profile=
			--exclude=excluded --remove-all-unused-imports`,
	},
	{
		Command: "{flake8 pycodestyle pyflakes pydocstyle pylint vulture bandit}", Effect: Step, Operands: "passed...",
		From: "pypi",
		Options: `-[Eqrv] -ll -j|--jobs= --select= --ignore= --extend-ignore= --disable= --enable= --errors-only
			--exclude=excluded --max-line-length= --max-complexity= --count --statistics --show-source --fail-under=
			--min-confidence= --config=loads --rcfile=loads`,
	},
	{
		Command: "mypy", Effect: Step, Operands: "passed...", From: "pypi", Refine: takesNoOptionFile,
		Options: `-p|--package=label -m|--module=label --strict --ignore-missing-imports --check-untyped-defs
			--disallow-untyped-defs --explicit-package-bases --no-incremental --no-error-summary --show-error-codes --pretty
			--warn-unused-ignores --follow-imports= --python-version= --exclude=excluded --config-file=loads`,
	},
	{
		Command: "{pyright basedpyright}", Effect: Step,
		Options: "-p|--project=loads --outputjson --level= --warnings --stats", Operands: "opens...", From: "pypi npm",
	},
	{Command: "{ty pyrefly}", From: "pypi"},
	{Command: "{ty pyrefly} check", Effect: Step, Operands: "opens..."},
	{
		Command: "build", Effect: Step, Options: "-w|--wheel -s|--sdist -n|--no-isolation", Operands: "loads?",
		From: "pypi", Refine: needsRegistry,
	},
	{Command: "{venv virtualenv}", Effect: Step, Operands: "alters", From: "pypi"},
	{Command: "sphinx-build", Effect: Step, Options: "-[anqW] -b= --keep-going", Operands: "loads alters"},
	{Command: "twine", From: "pypi"},
	{Command: "twine check", Effect: Step, Operands: "opens..."},
	{Command: "twine upload", Effect: Send, Traits: anyOption},

	{Command: "pip", Effect: Reads, Options: "-V", From: "pypi", Traits: helps, Inherited: "--disable-pip-version-check"},
	{
		Command: "pip {list freeze show check}", Effect: Reads,
		Options: "-[fv] -o|--outdated -e|--editable --format= --files --not-required", Operands: "name...",
	},
	{Command: "pip index versions", Effect: Reads, Operands: "name"},
	{Command: "pip config {list get debug}", Operands: "any...", Traits: showsSecret},
	{
		Command: "pip install", With: "--user --break-system-packages", Effect: Change, Operands: "package...",
		Traits: global,
	},
	{
		Command: "pip install", Effect: Change, Options: pipInstallOptions, Operands: "later...", Traits: restores,
		Refine: pipInstall,
	},
	{Command: "pip {uninstall download}", Effect: Change, Options: "-y|--yes", Operands: "package..."},
	{Command: "pipx list", Effect: Reads, Options: "--short"},
	{Command: "pipx {install upgrade uninstall inject}", Effect: Change, Operands: "package...", Traits: global},
	{Command: "pipx run", Effect: Change, Operands: "command", Fetches: "pypi", Refine: runsPackage},
	{
		Command: "uvx", Effect: Change, Options: "-q|--quiet --from=package --with=package", Operands: "command",
		Fetches: "pypi", Refine: runsPackage,
	},

	{
		Command: "uv", Effect: Reads, Options: "-V", Traits: helps,
		Inherited: "-q|--quiet -v|--verbose --directory=folder --project=loads --no-cache --no-progress",
	},
	{Command: "uv run", With: "-m|--module", Effect: Step, Operands: "command", Fetches: "pypi"},
	{
		Command: "uv run", Effect: Step, Options: uvOptions + "--with=package", Operands: "command",
		Refine: runsScriptOrCommand,
	},
	{Command: "uv tool run", Effect: Change, Operands: "command", Fetches: "pypi", Refine: runsPackage},
	{Command: "uv tree", Effect: Reads, Options: uvOptions + "-d|--depth= --invert --outdated"},
	{Command: "uv version", Effect: Reads, Options: "--short"},
	{
		Command: "uv pip {list freeze show tree check}", Effect: Reads, Options: "--outdated --format= --files",
		Operands: "name...",
	},
	{Command: "uv {python tool} {list find dir}", Effect: Reads, Options: "--only-installed"},
	{Command: "uv lock", With: "-U|--upgrade -P|--upgrade-package=package", Effect: Change},
	{Command: "uv {lock build}", Effect: Step, Options: "--check --locked --wheel --sdist"},
	{Command: "uv venv", Effect: Step, Options: "-p|--python=([23]*) --seed", Operands: "(.venv,venv)?"},
	{Command: "uv sync", Effect: Change, Options: uvOptions + "--reinstall --inexact", Traits: restores},
	{
		Command: "uv pip install", Effect: Change, Options: pipInstallOptions, Operands: "later...", Traits: restores,
		Refine: pipInstall,
	},
	{Command: "uv pip {uninstall sync}", Effect: Change, Operands: "package..."},
	{Command: "uv {add remove init}", Effect: Change, Options: uvOptions + "--optional=", Operands: "package..."},
	{
		Command: "uv {python tool self} {install uninstall upgrade update}", Effect: Change, Operands: "package...",
		Traits: global,
	},
	{Command: "uv cache {clean prune}", Effect: Destroy, Traits: global},

	{
		Command: "{poetry pdm pipenv hatch}", Effect: Reads, Traits: helps, From: "pypi",
		Inherited: "-q|--quiet -v|--verbose -n|--no-interaction --no-ansi",
	},
	{Command: "{poetry pdm pipenv} run", Effect: Step, Operands: "command"},
	{Command: "hatch run", Effect: Step, Operands: "task passed...", Traits: optionsFirst},
	{Command: "hatch {test fmt}", Effect: Step, Options: "--cover --check", Operands: "passed..."},
	{
		Command: "{poetry pdm pipenv} {show check list graph}", Effect: Reads,
		Options: "-t|--tree -o|--outdated -l|--latest --lock --why --top-level", Operands: "name?",
	},
	{Command: "poetry env {info list}", Effect: Reads, Options: "-p|--path"},
	{Command: "poetry version", Effect: Reads, Options: "-s|--short"},
	{Command: "poetry config", Operands: "any...", Traits: showsSecret},
	{Command: "{poetry pdm hatch} {build lock}", Effect: Step, Options: "--no-update --check"},
	{
		Command: "{poetry pdm pipenv} {install sync}", Effect: Change,
		Options: "-d|--dev --with= --without= --only= -E|--extras= --all-extras --no-root", Operands: "package...",
		Traits: restores,
	},
	{
		Command: "{poetry pdm pipenv} {add remove uninstall update}", Effect: Change, Options: "-D|--dev -G|--group=",
		Operands: "package...",
	},
	{Command: "{uv poetry pdm hatch flit} publish", Effect: Send, Traits: anyOption},
	{Command: "{conda mamba micromamba} list", Effect: Reads, Options: "-n|--name=", Operands: "label?"},
	{Command: "{conda mamba micromamba} env list", Effect: Reads},
	{
		Command: "{conda mamba micromamba} run", Effect: Step, Options: "-n|--name= --no-capture-output",
		Operands: "command",
	},
	{Command: "{conda mamba micromamba} {install create update}", Effect: Change, Traits: global | anyOption},
	{Command: "{conda mamba micromamba} {remove uninstall clean}", Effect: Destroy, Traits: global | anyOption},
	{Command: "{conda mamba micromamba} env remove", Effect: Destroy, Traits: global | anyOption},

	{Command: django, Traits: binstub, From: "pypi"},
	{
		Command: django + " test", Effect: Step,
		Options:  `-v|--verbosity= -k=label --keepdb --failfast --parallel[=] --noinput|--no-input --tag= --exclude-tag=`,
		Operands: "passed...",
	},
	{
		Command: django + " {check makemigrations showmigrations sqlmigrate makemessages compilemessages}", Effect: Step,
		Options: "--check --dry-run --deploy --plan --empty -n|--name= -v|--verbosity=", Operands: "passed...",
	},
	{
		Command: django + " {migrate loaddata createsuperuser changepassword collectstatic}", Effect: Change,
		Traits: anyOption, Refine: djangoMigrate,
	},
	{Command: django + " {flush reset_db reset_schema clearsessions}", Effect: Destroy, Traits: anyOption},
	{Command: django + " diffsettings", Traits: showsSecret},
}
