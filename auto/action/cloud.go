package action

import (
	"slices"
	"strings"

	"nod/auto/action/shell"
	"nod/internal/lazy"
)

var (
	// A template that shows only a container's state, name and addresses.
	showsState = lazy.Regexp(`^(?:[^{]|\{\{ ?(?:json )?\.(?:State|NetworkSettings|Id|Name|RestartCount|Created|Size|` +
		`Config\.Image)[\w.]* ?\}\})+$`)
	queueAddress = lazy.Regexp(`^https://sqs\.[a-z\d-]+\.amazonaws\.com/`)
	// Formats of kubectl's that read no file.
	kubectlFormat = lazy.Regexp(`^(?:json|yaml|wide|name|(?:jsonpath|custom-columns|go-template)=[\s\S]*)$`)
	// A format that is aimed at the variables of a container.
	containerEnvironment = lazy.Regexp(`(?:\]|\.|range )\.env\b`)
)

func dockerInspect(u *usage) {
	if formats := u.named("--format"); len(formats) == 1 && !formats[0].word.Unknown {
		u.action.ShowsSecret = !showsState().MatchString(formats[0].word.Text)
	}
}

// dockerCompose reads docker-compose as docker compose.
func dockerCompose(u *usage) {
	u.startCommand(slices.Concat([]shell.Word{{Text: "docker"}, {Text: "compose"}}, u.words[1:]))
}

// container adds the folders that a container is given, and the commands that its input may hold.
func container(u *usage) {
	for _, g := range u.named("--volume") {
		source, _, _ := strings.Cut(g.word.Text, ":")
		u.applyRole("any", withText(g.word, source), "volume")
	}
	if u.source.Input != nil {
		runsInput(u)
	}
}

// buildArguments takes a NAME with no value from the environment.
func buildArguments(u *usage) {
	for _, g := range u.named("--build-arg") {
		if !strings.Contains(g.word.Text, "=") {
			u.line.readVariable(g.word.Text)
		}
	}
}

func kubectlGet(u *usage) {
	for _, g := range u.named("--output") {
		u.unproved = u.unproved || !kubectlFormat().MatchString(g.word.Text)
		u.action.ShowsSecret = u.action.ShowsSecret || containerEnvironment().MatchString(g.word.Text)
	}
	for i, w := range u.operands {
		kinds, _, named := strings.Cut(strings.ToLower(w.Text), "/")
		if i == 0 || named {
			u.action.ShowsSecret = u.action.ShowsSecret || strings.Contains(kinds, "secret")
			u.unproved = u.unproved || strings.Contains(kinds, "*")
		}
	}
}

// isOfKind reports whether a word of kubectl's names a kind of resource, in any of the ways to spell it.
func isOfKind(word, kind string) bool {
	return !strings.Contains(kind, "/") && slices.ContainsFunc(strings.Split(word, ","), func(name string) bool {
		return resourceKind(name) == resourceKind(kind)
	})
}

func resourceKind(word string) string {
	const shortNames = ` cj=cronjob cm=configmap crd=customresourcedefinition deploy=deployment ds=daemonset
		ing=ingress no=node ns=namespace po=pod pv=persistentvolume pvc=persistentvolumeclaim rs=replicaset
		sa=serviceaccount sts=statefulset svc=service`
	name, _, _ := strings.Cut(strings.ToLower(word), "/")
	name, _, _ = strings.Cut(name, ".")
	for pair := range strings.FieldsSeq(shortNames) {
		if short, long, _ := strings.Cut(pair, "="); name == short {
			name = long
		}
	}
	return strings.TrimRight(name, "es") // What is left is the same for one and for several.
}

// needsNoDump is for kubectl cluster-info, whose dump holds everything.
func needsNoDump(u *usage) { u.action.ShowsSecret = shell.Join(u.operands) == "dump" }

// awsRead proves nothing of a value that aws would fetch from a file or an address, or that picks the server.
func awsRead(u *usage) {
	for _, w := range u.words {
		u.unproved = u.unproved || strings.Contains(w.Text, "://") && !queueAddress().MatchString(w.Text)
	}
}

// gcloudList shows the environment of some services if it is asked for more than its usual table.
func gcloudList(u *usage) {
	hasEnvironment := slices.Contains([]string{"builds", "functions", "run"}, u.command.Subcommand)
	u.action.ShowsSecret = hasEnvironment && u.has("--format")
}

// bucketTransfers is for a copy to or from a cloud's storage.
func bucketTransfers(u *usage) {
	u.transfer(func(w shell.Word) bool {
		inBucket := strings.Contains(w.Text, "://")
		if inBucket {
			u.addTarget(Name, w, "")
		}
		return inBucket
	})
	if u.action.Width&Forced != 0 {
		u.raise(Destroy)
	}
}
