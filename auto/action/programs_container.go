package action

const (
	docker         = "{docker podman}"
	compose        = docker + " compose"
	listingOptions = "-a|--all -q|--quiet -f|--filter=label --format=label --no-trunc "
	logsOptions    = "-n|--tail= --since= --until= -t|--timestamps -f|--follow "
	sessionOptions = "-d|--detach -i|--interactive -t|--tty -T -u|--user=label -w|--workdir=label -e|--env=any "
	runOptions     = sessionOptions + `--rm --init --name=name -p|--publish=label -v|--volume=later --network=name
		--platform= --env-file=opens --entrypoint=starts --no-deps --build`
	imageOptions = `-t|--tag=label -f|--file=loads --target= --build-arg=later --platform= --progress= --no-cache
		--pull --load -q|--quiet`
	composeOptions  = "-f|--file=loads -p|--project-name=scope --profile= --ansi= --progress="
	kubectl         = "kubectl|oc"
	selectorOptions = "-A|--all-namespaces -l|--selector=label --field-selector=label "
	kubectlWrites   = `-f|--filename=opens -k|--kustomize=opens -l|--selector=name -c|--container= --dry-run[=]
		--wait[=] --timeout= --grace-period= --ignore-not-found --replicas=any -o|--output=`
	terraform   = "terraform|tofu"
	planOptions = `-no-color -input= -lock-timeout= -refresh= -var=label -var-file=loads -target=name
		-compact-warnings -parallelism= `
)

// containerRows are docker and podman.
var containerRows = []row{
	{Command: docker, Effect: Reads, Options: "-v", Traits: helps},
	{Command: docker + " {version info}", Effect: Reads, Options: "-f|--format=label"},
	{
		Command: docker + " {ps images}", Effect: Reads,
		Options: listingOptions + "-s|--size -l|--latest -n|--last= --digests", Operands: "name?",
	},
	{
		Command: docker + " {container image volume network context buildx} ls|list", Effect: Reads,
		Options: listingOptions, Operands: "name?",
	},
	{Command: docker + " logs", Effect: Reads, Options: logsOptions, Operands: "name"},
	{Command: docker + " container logs", Effect: Reads, Options: logsOptions, Operands: "name"},
	{
		Command: docker + " {stats port diff history}", Effect: Reads, Options: "-a|--all --no-stream --format=label",
		Operands: "name...",
	},
	{Command: docker + " top", Effect: Reads, Operands: "name"},
	{Command: docker + " {system context} {df show}", Effect: Reads, Options: "-v|--verbose"},
	{Command: docker + " {volume network} inspect", Effect: Reads, Options: "-f|--format=label", Operands: "name..."},
	{
		Command: docker + " inspect", Effect: Reads, Options: "-f|--format=label --type=", Operands: "name...",
		Traits: showsSecret, Refine: dockerInspect,
	},
	{
		Command: docker + " {container image service} inspect", Effect: Reads, Options: "-f|--format=label",
		Operands: "name...", Traits: showsSecret, Refine: dockerInspect,
	},

	{Command: docker + " build", Effect: Step, Options: imageOptions, Operands: "loads", Refine: buildArguments},
	{
		Command: docker + " {buildx image} build", Effect: Step, Options: imageOptions, Operands: "loads",
		Refine: buildArguments,
	},
	{Command: docker + " buildx build", With: "--push", Effect: Send, Options: "-t|--tag=name", Operands: "opens"},
	{Command: docker + " container", Traits: scripted},
	{
		Command: docker + " {exec run create}", Effect: Change, Options: runOptions, Operands: "name command?",
		Traits: elsewhere, Refine: container,
	},
	{
		Command: docker + " container {exec run create}", Effect: Change, Options: runOptions, Operands: "name command?",
		Traits: elsewhere, Refine: container,
	},
	{
		Command: docker + " {pull tag start stop restart kill pause unpause cp load save commit login logout}",
		Effect:  Change, Traits: anyOption,
	},
	{
		Command: docker + ` {container volume network image context} {create start stop restart kill connect pull tag
			use}`,
		Effect: Change, Traits: anyOption,
	},
	{Command: docker + " {rm rmi}", Effect: Destroy, Options: "-v|--volumes", Forces: "-f|--force", Operands: "name..."},
	{Command: docker + " * rm|remove", Effect: Destroy, Forces: "-f|--force", Operands: "name..."},
	{
		Command: docker + " * prune", Effect: Destroy, Width: ByPattern, Options: "--filter=name", Forces: "-f|--force",
		Recurses: "-a|--all --volumes",
	},
	{Command: docker + " push", Effect: Send, Recurses: "-a|--all-tags", Operands: "name"},
	{Command: docker + " image push", Effect: Send, Recurses: "-a|--all-tags", Operands: "name"},
}

// composeRows are those of docker compose. The older docker-compose is read as that.
var composeRows = []row{
	{Command: compose, Effect: Reads, Options: "--version", Before: composeOptions},
	{
		Command: compose + " {ps ls images top port version}", Effect: Reads,
		Options: "-a|--all -q|--quiet --format=label --services --status= --short", Operands: "name...",
	},
	{Command: compose + " logs", Effect: Reads, Options: logsOptions + "--no-color --no-log-prefix", Operands: "name..."},
	{Command: compose + " config", With: "-q|--quiet --services --volumes --profiles --images", Effect: Reads},
	{Command: compose + " config|convert", Effect: Reads, Operands: "name...", Traits: showsSecret},
	{Command: compose + " build", Effect: Step, Options: "--no-cache --pull -q|--quiet --parallel", Operands: "name..."},
	{
		Command: compose + " {exec run}", Effect: Change, Options: runOptions, Operands: "name command?",
		Traits: elsewhere | scripted, Refine: container,
	},
	{
		Command: compose + " {up down}", With: "-v|--volumes -V|--renew-anon-volumes --rmi=", Effect: Destroy,
		Operands: "name...",
	},
	{
		Command: compose + " {up down start stop restart kill pull create}", Effect: Change, Operands: "name...",
		Options: "-d|--detach --build --wait --no-deps --force-recreate --remove-orphans -t|--timeout=",
	},
	{Command: compose + " rm", Effect: Destroy, Options: "-[sv]", Forces: "-f|--force", Operands: "name..."},
	{Command: compose + " push", Effect: Send, Operands: "name..."},
	{Command: "docker-compose", Effect: Reads, Traits: wraps | ownSyntax, Refine: dockerCompose},
}

// clusterRows are Kubernetes, and the tools that describe infrastructure as code.
var clusterRows = []row{
	{Command: kubectl, Effect: Reads, Inherited: "-n|--namespace=scope --context=scope --request-timeout=", Traits: helps},
	{
		Command: kubectl + " {get describe}", Effect: Reads, Operands: "name...", Refine: kubectlGet,
		Options: selectorOptions + `-o|--output=label -w|--watch -L|--label-columns=label --show-labels --no-headers
			--sort-by=label --ignore-not-found --show-events[=]`,
	},
	{
		Command: kubectl + " logs", Effect: Reads, Operands: "name...",
		Options: selectorOptions + `-c|--container= -f|--follow -p|--previous --tail= --since= --since-time= --timestamps
			--prefix --all-containers[=]`,
	},
	{
		Command: kubectl + " {top events explain version cluster-info api-resources api-versions}", Effect: Reads,
		Operands: "(*,*/*)...", Refine: needsNoDump,
		Options: selectorOptions + `--client[=] --short --containers --sort-by= --for= --types= --recursive
			--namespaced[=] -o|--output=(json,yaml,wide,name)`,
	},
	{
		Command: kubectl + " rollout {status history}", Effect: Reads, Options: "-w|--watch[=] --timeout= --revision=",
		Operands: "name...",
	},
	{
		Command: kubectl + " wait", Effect: Reads, Options: selectorOptions + "--for=label --timeout= --all",
		Operands: "name...",
	},
	{Command: kubectl + " auth {can-i whoami}", Effect: Reads, Options: "--list", Operands: "label..."},
	{
		Command: kubectl + " config {current-context get-contexts get-clusters}", Effect: Reads, Options: "-o=(name)",
		Operands: "name?",
	},
	{Command: kubectl + " config view", With: "--raw --flatten", Effect: Reads, Traits: showsSecret},
	{Command: kubectl + " config view", Effect: Reads, Options: "--minify -o|--output=(json,yaml,jsonpath=*)"},
	{Command: kubectl + " create token", Operands: "any...", Traits: showsSecret},
	{Command: kubectl + " kustomize", Effect: Step, Operands: "loads?"},
	{Command: "kustomize build", Effect: Step, Operands: "loads?"},
	{
		Command: kubectl + " config {use-context set set-* unset rename-context delete-*}", Effect: Change,
		Traits: global | anyOption,
	},
	{
		Command: kubectl + " exec", Effect: Change, Options: "-i|--stdin -t|--tty -q -c|--container=",
		Operands: "name command", Traits: elsewhere, Refine: runsInput,
	},
	{
		Command: kubectl + " {run debug}", Effect: Change,
		Options: "-i|--stdin -t|--tty --rm --image=name --restart= --command", Operands: "name command?", Traits: elsewhere,
	},
	{
		Command: kubectl + ` {apply create edit patch set scale autoscale label annotate expose cordon uncordon taint cp
			port-forward}`,
		Effect: Change, Options: kubectlWrites, Traits: anyOption,
	},
	{Command: kubectl + " rollout {restart undo pause resume}", Effect: Change, Traits: anyOption},
	{Command: kubectl + " apply", With: "--prune --force", Effect: Destroy, Traits: anyOption},
	{
		Command: kubectl + " {delete drain replace}", Effect: Destroy, Options: kubectlWrites, Forces: "--force",
		Recurses: "--all -A|--all-namespaces", Traits: anyOption,
	},
	{Command: "{kind minikube k3d eksctl} delete", Effect: Destroy, Traits: anyOption},

	{Command: "helm", Effect: Reads, Inherited: "-n|--namespace=scope --kube-context=scope", Traits: helps},
	{
		Command: "helm {list|ls status history version}", Effect: Reads,
		Options: `-a|--all -A|--all-namespaces -q|--short -o|--output=(table) --max= -f|--filter=label --failed --pending
			--deployed`,
		Operands: "name?",
	},
	{Command: "helm list|ls", Effect: Reads, Options: "-a|--all -A|--all-namespaces -o|--output="},
	{Command: "helm {repo dependency|dep plugin} list|ls", Effect: Reads, Operands: "opens?"},
	{Command: "helm search repo", Effect: Reads, Options: "-l|--versions", Operands: "label?"},
	{Command: "helm show|inspect {chart values readme all}", Effect: Reads, Options: "--version=", Operands: "loads"},
	{Command: "helm get", Operands: "any...", Traits: showsSecret},
	{
		Command: "helm {lint template}", Effect: Step,
		Options: `-f|--values=loads --set=label --set-string=label -s|--show-only=label --strict --debug
			--post-renderer=starts`,
		Operands: "loads...",
	},
	{
		Command: "helm {install upgrade rollback test}", Effect: Change,
		Options: "-f|--values=opens --set=text -i|--install --wait --version=", Traits: anyOption,
	},
	{Command: "helm {repo dependency|dep plugin} {add update build install}", Effect: Change, Traits: anyOption},
	{Command: "helm repo remove|rm", Effect: Change, Operands: "name..."},
	{Command: "helm uninstall|delete|del|un", Effect: Destroy, Traits: anyOption},
	{Command: "helm push", Effect: Send, Traits: anyOption},

	{Command: terraform, Effect: Reads, Options: "-v|-version", Before: "-chdir=folder", Traits: oneDash | helps},
	{Command: terraform + " {version providers}", Effect: Reads, Options: "-json"},
	{Command: terraform + " {state workspace} list", Effect: Reads, Operands: "label..."},
	{Command: terraform + " workspace show", Effect: Reads},
	{
		Command: terraform + " {output show console}", Effect: Reads, Options: "-json -raw -no-color", Operands: "label?",
		Traits: showsSecret,
	},
	{Command: terraform + " state {show pull}", Effect: Reads, Operands: "label?", Traits: showsSecret},
	{
		Command: terraform + " fmt", Effect: Step, Options: "-check -diff -recursive -list[=] -write[=] -no-color",
		Operands: "alters...",
	},
	{Command: terraform + " fmt", With: "-check", Effect: Reads, Operands: "opens..."},
	{Command: terraform + " {validate graph}", Effect: Step, Options: "-json -no-color"},
	{Command: terraform + " plan", Effect: Step, Options: planOptions + "-lock= -detailed-exitcode -out=output"},
	{Command: terraform + " {init get}", Effect: Change, Options: "-no-color -input= -backend=(false)", Traits: restores},
	{Command: terraform + " apply", With: "-destroy -replace=name", Effect: Destroy, Traits: anyOption},
	{
		Command: "{terraform|tofu terragrunt} {apply import refresh taint untaint force-unlock test}", Effect: Change,
		Options: planOptions, Forces: "-auto-approve|--auto-approve", Traits: anyOption,
	},
	{Command: terraform + " {state workspace} {mv new select}", Effect: Change, Traits: anyOption},
	{Command: terraform + " {state workspace} {rm push delete}", Effect: Destroy, Traits: anyOption},
	{
		Command: "{terraform|tofu terragrunt} destroy", Effect: Destroy, Options: planOptions,
		Forces: "-auto-approve|--auto-approve", Traits: anyOption,
	},
	{Command: "tflint", Effect: Step, Options: "--recursive --fix -f|--format="},
	{Command: "{cdk|aws-cdk serverless|sls sst}", From: "npm"},
	{Command: "{cdk|aws-cdk serverless|sls sst sam} {deploy up bootstrap}", Effect: Change, Traits: anyOption},
	{Command: "{cdk|aws-cdk serverless|sls sst sam} {destroy remove delete}", Effect: Destroy, Traits: anyOption},
	{Command: "pulumi up|update", Effect: Change, Traits: anyOption},
	{Command: "pulumi destroy|down|dn", Effect: Destroy, Traits: anyOption},
	{Command: "{ansible ansible-playbook}", Effect: Change},
}
