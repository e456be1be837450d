package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

type versionCommand struct{}

func (*versionCommand) Run(parts Parts) error {
	_, err := fmt.Printf("nod %s (%s, %s/%s)\n", builtVersion(parts.Version), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func builtVersion(version string) string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
