package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"
)

const (
	maxFileBytes  = 1 << 20
	maxLinks      = 40
	byteOrderMark = "\ufeff"
)

// file is a text file that may not exist yet, and what must be kept when it is written.
type file struct {
	path string
	info fs.FileInfo // Nil if there is no file.
	bom  string
	text string // What follows the byte-order mark.
}

func readFile(path string) (file, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{path: path}, nil
	case err != nil:
		return file{}, err
	case !info.Mode().IsRegular():
		return file{}, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileBytes:
		return file{}, fmt.Errorf("%s is larger than 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return file{}, err
	}
	f := file{path: path, info: info, text: string(data)}
	if text, found := strings.CutPrefix(f.text, byteOrderMark); found {
		f.bom, f.text = byteOrderMark, text
	}
	for i, line := range strings.Split(f.text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return file{}, fmt.Errorf("%s, line %d: this is not UTF-8 text: save the file as UTF-8", path, i+1)
		}
	}
	return f, nil
}

// newline returns what ends the file's first line.
func (f file) newline() string {
	switch i := strings.IndexAny(f.text, "\r\n"); {
	case i < 0 || f.text[i] == '\n':
		return "\n"
	case strings.HasPrefix(f.text[i:], "\r\n"):
		return "\r\n"
	}
	return "\r"
}

// replace gives the file a new text, all at once, and reports whether that changed it.
func (f file) replace(text string) (changed bool, err error) {
	if text == f.text {
		return false, nil
	}
	if err := f.write(text); err != nil {
		return false, fmt.Errorf("write %s: %w", f.path, err)
	}
	return true, nil
}

func (f file) write(text string) error {
	// A rename would get past the mode, which is someone's choice.
	if f.info != nil && f.info.Mode().Perm()&0o200 == 0 {
		return errors.New("it is read-only")
	}
	target, err := followLinks(f.path)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), ".nod-*")
	if err != nil {
		return err
	}
	_, err = temp.WriteString(f.bom + text)
	if err = errors.Join(err, f.copyAccess(temp), temp.Sync(), temp.Close(), f.checkUnchanged()); err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return nil
}

// copyAccess gives to the file's owner, group and mode. A new file stays private.
func (f file) copyAccess(to *os.File) error {
	if f.info == nil {
		return nil
	}
	if stat, ok := f.info.Sys().(*syscall.Stat_t); ok {
		if err := to.Chown(int(stat.Uid), int(stat.Gid)); err != nil {
			return fmt.Errorf("keep its owner and group: %w", err)
		}
	}
	return to.Chmod(f.info.Mode().Perm())
}

// checkUnchanged notices a running agent that saved its own settings since they were read.
func (f file) checkUnchanged() error {
	now, err := readFile(f.path)
	if err == nil && now.text != f.text {
		return errors.New("another program changed it meanwhile: try again")
	}
	return err
}

// followLinks returns the file that path leads to, which need not exist, and makes its folder.
func followLinks(path string) (string, error) {
	for range maxLinks {
		// Split does not clean the path: ".." after a linked folder is for the system to resolve.
		dir, name := filepath.Split(path)
		dir = cmp.Or(dir, ".")
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return "", err
		}
		if path, err = os.Readlink(filepath.Join(dir, name)); err != nil {
			return filepath.Join(dir, name), nil
		}
		if !filepath.IsAbs(path) {
			path = dir + "/" + path
		}
	}
	return "", syscall.ELOOP
}
