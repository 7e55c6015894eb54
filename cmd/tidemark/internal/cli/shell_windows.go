package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand passes the line as it is, since cmd does not read Go's quoting.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	command := exec.CommandContext(ctx, "cmd")
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /d /s /c "` + line + `"`}
	return command
}
