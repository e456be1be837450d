#!/bin/sh
# Deletes a file if nod allows it: sh gate.sh FILE
# NOD_URL is nod's address, and NOD_API_TOKEN a host token. Needs curl 7.76 or later, and jq.
set -eu
: "${1:?usage: sh gate.sh FILE}" "${NOD_URL:?}" "${NOD_API_TOKEN:?}"

random() { od -An -N16 -tx1 /dev/urandom | tr -d ' \n'; }

# post BODY. The token goes through standard input, where ps does not show it.
post() {
	printf 'Authorization: Bearer %s\n' "$NOD_API_TOKEN" |
		curl -sS --fail-with-body --max-time 60 -H @- -H 'Content-Type: application/json' \
			--data-binary "$1" "${NOD_URL%/}/v1/sessions/example/calls?wait=30s"
}

field() { printf '%s' "$outcome" | jq -r "$1"; }

# gate TOOL ARGS succeeds only when nod has allowed this exact call.
gate() {
	# The same claim gets the same answer, so a lost reply is safe to ask for again.
	body=$(jq -n --arg id "$(random)" --arg claim "$(random)" --arg tool "$1" --argjson args "$2" \
		'{session: {title: "example", on_away: "wait"}, $id, $tool, $args, $claim, abandon_after: "90s"}') || return
	while outcome=$(post "$body") || { sleep 1 && outcome=$(post "$body"); }; do
		case $(field .status) in
		allowed) return 0 ;;
		pending) field .message >&2 ;;
		*)
			printf 'Not run: %s\n' "$(field '.message + " " + .note')" >&2
			return 1
			;;
		esac
	done
	printf 'Not run: nod could not be asked. %s\n' "$outcome" >&2
	return 1
}

case $1 in
/*) path=$1 ;;
*) path=$PWD/$1 ;;
esac
gate files.delete "$(jq -n --arg path "$path" '{$path}')" || exit 1
rm -- "$path"
