//go:build !windows

package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// shellCommand makes the shell the leader of a new process group.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return command
}

// killTree kills the shell's group, and also its descendants that have left the group,
// as those under timeout(1) do. The group is frozen first, so that it does no more work
// while they are looked for. A signal fails only if its process has ended.
func killTree(shell *os.Process) error {
	if err := shell.Signal(syscall.Signal(0)); err != nil {
		return err // Its id may be another process's by now.
	}
	_ = syscall.Kill(-shell.Pid, syscall.SIGSTOP)
	children, tree := childrenByParent(), []int{shell.Pid}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i]]...)
		delete(children, tree[i])
	}
	for _, pid := range tree {
		_ = syscall.Kill(-pid, syscall.SIGKILL) // the group that it leads, if any
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return nil
}

// childrenByParent reads /proc, or asks ps where there is none.
func childrenByParent() map[int][]int {
	children := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path)
		// The state and the parent follow the name, which is in brackets and may hold anything.
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], pid)
		}
	}
	if len(paths) == 0 {
		list, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "ppid=").Output()
		for line := range strings.Lines(string(list)) {
			var pid, parent int
			if _, err := fmt.Sscan(line, &pid, &parent); err == nil {
				children[parent] = append(children[parent], pid)
			}
		}
	}
	return children
}
