// Package install puts nod's hook into a coding agent's settings, and takes it out again.
package install
