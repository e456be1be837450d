#!/bin/sh
# Runs real coding agents against nod's hook, or the hook's benchmark:
#
#   run.sh [claude|codex|gemini|opencode|deepagents|bench]...
#
# Each is installed into a scratch folder, and then runs with an empty environment and home, in a
# network namespace that has only loopback. No agent that is already on the machine is used.
# SCRATCH names a folder to keep the packages in between runs. PYTHON must be 3.12 or later.
# ONLY is a pattern that picks some of an agent's tests, such as phone.
set -eu
cd "$(dirname "$0")"
[ $# -gt 0 ] || set -- claude codex gemini opencode deepagents

for tool in go node npm unshare ip tmux git make; do
	command -v "$tool" >/dev/null || { echo "This needs Linux and $tool." >&2; exit 1; }
done
scratch=${SCRATCH:-$(mktemp -d)}
[ -n "${SCRATCH:-}" ] || trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/bin" "$scratch/home" "$scratch/tmp"
scratch=$(cd "$scratch" && pwd -P)
ln -sf "$(node -p process.execPath)" "$(command -v ip)" "$scratch/bin/"
CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o "$scratch/bin/nod" ../../cmd/nod # As make build does.
go test -c -o "$scratch/bin/agents.test" .

from_npm() {
	npm ls --prefix "$scratch" "$1" >/dev/null 2>&1 ||
		npm install --prefix "$scratch" --ignore-scripts --no-audit --no-fund --loglevel=error "$1"
}

# An agent reads a machine-wide folder whatever its home is.
no_settings_in() {
	[ ! -e "$1" ] || { echo "$1 exists, and the agent would read it." >&2; return 1; }
}

fetch() {
	case $1 in
	claude) no_settings_in /etc/claude-code && from_npm @anthropic-ai/claude-code@2.1.358 ;;
	codex) no_settings_in /etc/codex && from_npm @openai/codex@0.177.3 ;;
	gemini) no_settings_in /etc/gemini-cli && from_npm @google/gemini-cli@0.72.0 ;;
	opencode) no_settings_in /etc/opencode && from_npm opencode-ai@1.19.5 ;;
	deepagents)
		{ [ -x "$scratch/venv/bin/dcode" ] || "${PYTHON:-python3}" -m venv --clear "$scratch/venv"; } &&
			"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check deepagents-code==0.1.57
		;;
	bench) from_npm cc-safety-net@2.4.5 ;;
	*) echo "There is no agent called $1." >&2 && false ;;
	esac
}

# Whatever an agent leaves running ends with its PID namespace.
sealed() {
	unshare --map-root-user --net --pid --fork --kill-child --mount-proc \
		env -i HOME="$scratch/home" TMPDIR="$scratch/tmp" PATH="$scratch/bin:/usr/bin:/bin" NOD_TEST_SCRATCH="$scratch" \
		sh -c 'ip link set lo up && "$@"' sh "$@"
}

summary='' status=0
for name; do
	tests="^TestRealAgent\$/^$name\$/(${ONLY:-.})"
	[ "$name" != bench ] || tests='^TestHookIsFast$'
	if ! fetch "$name"; then
		result="could not be run (see above)" status=1
	elif sealed agents.test -test.v -test.timeout=30m -test.run "$tests"; then
		result=passed
	else
		result=FAILED status=1
	fi
	summary="$summary$name: $result\n"
done
printf '\n%b' "$summary"
exit $status
