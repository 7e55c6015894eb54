package command

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// shellCommand passes the line as it is, since cmd does not read Go's quoting.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return command
}

func killTree(shell *os.Process) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(shell.Pid)).Run() != nil {
		return shell.Kill()
	}
	return nil
}
