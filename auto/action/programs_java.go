package action

const (
	mavenOptions = `-q|--quiet -B|--batch-mode -o|--offline -e|--errors -X|--debug -U -V -N
		-ntp|--no-transfer-progress -am|--also-make -amd -fae|--fail-at-end -ff -pl|--projects= -rf= -T|--threads=
		-f|--file=loads -P*=later -P=later -Dtest=label -Dit.test=label -Dgroups=label -DexcludedGroups=label
		-DskipTests[=] -DskipITs[=] -Dmaven.test.skip[=] -DfailIfNoTests[=] -Dsurefire.failIfNoSpecifiedTests[=]
		-DtrimStackTrace[=] -Dincludes=label -Dverbose[=] -Dscope= -Dstyle.color= -Dcheckstyle.skip[=] -Djacoco.skip[=]
		-Dmaven.javadoc.skip[=]`
	gradleOptions = `-q|--quiet -i|--info -s|--stacktrace -m|--dry-run -x|--exclude-task=label -p|--project-dir=folder
		--tests=label --offline --continue --parallel --daemon --no-daemon --build-cache --no-build-cache
		--configuration-cache --no-configuration-cache --rerun --rerun-tasks --fail-fast --refresh-dependencies
		--console= --warning-mode= --max-workers= --configuration= --dependency= --all`
	rails = "{rails rake}"
)

// javaRows are the tools of Java and its neighbours.
var javaRows = []row{
	{Command: "{java javac kotlinc}", With: "-version", Effect: Reads, Traits: oneDash},
	{Command: "java", Options: "-jar -ea -cp|-classpath=passed -Xmx*", Operands: "program"},
	{
		Command: "javac", Effect: Step,
		Options:  "-g -Werror -Xlint* -d=alters -cp|-classpath= -sourcepath= -encoding= --release= -source= -target=",
		Operands: "loads...", Refine: takesNoOptionFile,
	},
	{Command: "javap", Effect: Reads, Options: "-[clpsv] -cp|-classpath=", Operands: "passed...", Traits: oneDash},
	{Command: "jar", Effect: Reads, Operands: "(tf,tvf) opens"},
	{Command: "mvn|mvnw", With: "-v|-version|--version", Effect: Reads},
	{
		Command: "mvn|mvnw", Effect: Step, Options: mavenOptions, Operands: "later later...", Traits: binstub | oneDash,
		Refine: maven,
	},
	{Command: "gradle|gradlew", With: "-v", Effect: Reads},
	{
		Command: "gradle|gradlew", Effect: Step, Options: gradleOptions, Operands: "later later...", Traits: binstub,
		Refine: gradle,
	},
	{Command: "{sbt ant}", Effect: Step, Operands: "task task...", Refine: plainTasks},
	{
		Command: "{ktlint google-java-format}", Effect: Step, Options: "-F|--format -i|--replace", Operands: "rewrites...",
		Refine: takesNoOptionFile,
	},
}

// rubyRows are Ruby's tools.
var rubyRows = []row{
	{Command: "bundle|bundler", With: "-v", Effect: Reads},
	{Command: "bundle|bundler", Effect: Change, Traits: binstub | restores, Refine: installsWhenBare},
	{Command: "bundle|bundler exec", Effect: Step, Operands: "command"},
	{
		Command: "bundle|bundler {list show info outdated check platform version}", Effect: Reads,
		Options: "--paths --name-only --strict --only-explicit", Operands: "name...",
	},
	{Command: "bundle|bundler info", Effect: Reads, Options: "--path", Operands: "name"},
	{Command: "bundle|bundler install", Effect: Change, Options: "-j|--jobs= --retry= --quiet --local", Traits: restores},
	{
		Command: "bundle|bundler {add remove update lock binstubs}", Effect: Change,
		Options: "-g|--group= -v|--version= --conservative", Operands: "package...",
	},
	{Command: "bundle|bundler {config env}", Operands: "any...", Traits: showsSecret},
	{Command: "gem", Effect: Reads, Options: "-v", Traits: helps},
	{
		Command: "gem {list info which contents dependency outdated search}", Effect: Reads,
		Options: "-[adeil] --local -v|--version=", Operands: "name...",
	},
	{Command: "gem build", Effect: Step, Operands: "loads?"},
	{
		Command: "gem {install update uninstall cleanup}", Effect: Change, Options: "-v|--version= -N|--no-document",
		Operands: "package...", Traits: global,
	},
	{Command: "gem {push yank owner}", Effect: Send, Traits: anyOption},

	{
		Command: "rspec", Effect: Step, Operands: "passed...", Traits: binstub,
		Options: `-b|--backtrace -e|--example=label -t|--tag=label -f|--format= -P|--pattern= -p|--profile[=]
			-r|--require=loads --fail-fast[=] --only-failures -n|--next-failure --seed= --order= --bisect --dry-run --color
			--no-color --warnings`,
	},
	{
		Command: "{rubocop standardrb}", Effect: Step, Operands: "rewrites...", Traits: binstub,
		Options: `-a|--autocorrect -A|--autocorrect-all -x -l|--lint -D -P|--parallel --fix --auto-correct --only=label
			--except=label -f|--format= -c|--config=loads --force-exclusion --fail-level= --no-color`,
	},
	{
		Command: "{brakeman reek erblint|erb_lint cucumber}", Effect: Step, Options: "-q|--quiet --no-pager --lint-all",
		Operands: "loads...", Traits: binstub,
	},
	{Command: "{srb steep} {tc check}", Effect: Step},
	{Command: rails, With: "-T|--tasks", Effect: Step, Operands: "label?"},
	{Command: "rails", With: "-v", Effect: Reads},
	{Command: rails, Effect: Step, Options: "-t|--trace", Operands: "later later...", Traits: binstub, Refine: rake},
	{
		Command: "rails {test|t test:*}", Effect: Step,
		Options: "-[bdfv] -n|--name=label -s|--seed= --fail-fast --verbose --backtrace", Operands: "passed...",
		Refine: railsTest,
	},
	{Command: "rails routes", Effect: Step, Options: "-E|--expanded -g|--grep=label -c|--controller=label"},
	{
		Command: "rails generate|g", Effect: Step, Options: "-s|--skip -p|--pretend --no-test-framework",
		Operands: "(migration,model,controller,job,mailer,scaffold,resource) passed...",
	},
	{Command: "rails destroy|d", Effect: Destroy, Traits: anyOption},
	{Command: "rails {runner|r console|c dbconsole|db}", Operands: "any...", Refine: obeysText},
	{Command: "{cap kamal mina fastlane}", Effect: Change, Traits: binstub},
}
