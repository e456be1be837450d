package client

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// Exit statuses, as shells and sysexits.h have them.
const (
	// ExitRefused is the status when the command did not run because nod did not allow it.
	ExitRefused   = 77
	exitCannotRun = 126
	exitNotFound  = 127
	exitSignal    = 128
)

// execute runs cmd to its end, passing signals on, and returns its exit status.
func execute(cmd *exec.Cmd, signals <-chan os.Signal) (int, error) {
	if err := cmd.Start(); err != nil {
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return exitNotFound, err
		}
		return exitCannotRun, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			// The terminal has sent these to the command already, and many take a second one as "abort".
			if fromKeys := sig == syscall.SIGINT || sig == syscall.SIGQUIT; !fromKeys || !inForeground() {
				_ = cmd.Process.Signal(sig) // It fails only when the command has just ended.
			}
		case err := <-ended:
			if cmd.ProcessState == nil {
				return exitCannotRun, err
			}
			return exitStatus(cmd.ProcessState), nil
		}
	}
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitSignal + int(status.Signal())
	}
	return state.ExitCode()
}

// inForeground reports whether this process gets the signals typed at its terminal.
func inForeground() bool {
	for fd := range 3 {
		if group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP); err == nil && group == syscall.Getpgrp() {
			return true
		}
	}
	return false
}
