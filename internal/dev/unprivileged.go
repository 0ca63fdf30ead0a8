package dev

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
)

// dropRoot makes cmd run as an unprivileged user, as Postgres demands, gives
// that user the server's folder, and returns the path by which cmd reaches it.
//
// The folder may lie under one that only root can enter, such as root's home.
// So cmd inherits it open, and goes through /proc, which skips the parents.
func dropRoot(cmd *exec.Cmd, dir *os.File) (string, error) {
	uid, gid, err := unprivilegedUser()
	if err != nil {
		return "", err
	}
	if err := errors.Join(dir.Chown(uid, gid), os.Lchown(filepath.Join(dir.Name(), "password"), uid, gid)); err != nil {
		return "", err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	if runtime.GOOS != "linux" {
		return dir.Name(), nil
	}
	cmd.ExtraFiles = []*os.File{dir}
	return "/proc/self/fd/3", nil
}

func unprivilegedUser() (uid, gid int, err error) {
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return 0, 0, fmt.Errorf("PostgreSQL does not run as root, and there is no user postgres or nobody: %w", err)
		}
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	return uid, gid, errors.Join(uidErr, gidErr)
}
