#!/bin/sh
# Writes dist/nod-VERSION-OS-ARCH.tar.gz for each OS/ARCH, and dist/SHA256SUMS. `make dist` runs it.
# Usage: deploy/dist.sh VERSION OS/ARCH...
set -eu
cd "$(dirname "$0")/.."

fail() {
	echo "dist: $*" >&2
	exit 2
}

[ $# -ge 2 ] || fail "expected a version and at least one platform, such as linux/amd64"
version=$1
shift
case $version in '' | *[!A-Za-z0-9._+-]*) fail "VERSION takes only letters, digits and . _ + -, not '$version'" ;; esac
for platform; do
	case $platform in linux/?* | darwin/?*) ;; *) fail "a platform is linux/ARCH or darwin/ARCH, not '$platform'" ;; esac
done

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 130' INT TERM
mkdir "$stage/out"

# pack keeps the builder's account, and macOS's extended attributes, out of the archive.
pack() {
	case $(tar --version) in
	*GNU*) set -- --owner=0 --group=0 "$@" ;;
	*) set -- --uid 0 --gid 0 "$@" ;;
	esac
	COPYFILE_DISABLE=1 tar -c --format=ustar --numeric-owner "$@"
}

checksums() {
	if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

# licences prints the licences and notices of all that is linked in, as they require.
licences() {
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/nod >"$stage/modules"
	echo "Go $(go env GOROOT)" >>"$stage/modules"
	echo "gitleaks internal/secrets/gitleaks" >>"$stage/modules"
	sort -u "$stage/modules" | while read -r module folder; do
		for file in "$folder"/[Ll][Ii][Cc][Ee][Nn]* "$folder"/COPYING* "$folder"/NOTICE*; do
			[ -f "$file" ] || continue
			printf '\n==== %s: %s ====\n\n' "$module" "${file##*/}"
			cat "$file"
		done
	done
}

for platform; do
	export CGO_ENABLED=0 GOOS="${platform%/*}" GOARCH="${platform#*/}"
	name=nod-$version-$GOOS-$GOARCH
	echo "dist/$name.tar.gz"
	mkdir -p "$stage/$name/deploy"
	go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/nod" ./cmd/nod
	licences >"$stage/$name/THIRD-PARTY-LICENSES"
	cp -R LICENSE README.md docs examples "$stage/$name"
	cp deploy/nod.service deploy/slack-manifest.yaml "$stage/$name/deploy" # By name: Compose's secrets are beside them.
	chmod -R u=rwX,go=rX "$stage/$name"
	pack -z -f "$stage/out/$name.tar.gz" -C "$stage" "$name"
done
(cd "$stage/out" && checksums nod-*.tar.gz >SHA256SUMS)

# The last run's archives go only once this one's are whole.
mkdir -p dist
rm -f dist/nod-*.tar.gz
mv "$stage"/out/* dist
echo dist/SHA256SUMS
