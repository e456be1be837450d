package testredis

import "syscall"

// dieWithParent ends the server when a test panics or times out, which runs no clean-up.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
