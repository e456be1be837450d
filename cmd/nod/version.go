package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is set by the linker, to what git describe says.
var version string

type versionCommand struct{}

func (*versionCommand) Run() error {
	_, err := fmt.Printf("nod %s (%s, %s/%s)\n", builtVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

func builtVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
