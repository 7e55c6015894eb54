package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/internal/kit/grade"
)

// replay drives the command of --run through the month, in a temporary folder.
func (j *gradeJob) replay(ctx context.Context) (*grade.Verdict, error) {
	work, err := os.MkdirTemp("", "tidemark-grade-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	landing, state, result := filepath.Join(work, "landing"), filepath.Join(work, "state"), filepath.Join(work, "result.csv")
	if err := os.Mkdir(state, 0o700); err != nil {
		return nil, err
	}
	env := append(os.Environ(), envFrom+"="+landing, "TIDEMARK_STATE="+state, "TIDEMARK_RESULT="+result, "TIDEMARK_SOURCE="+j.source.Name)
	if j.database.db != "" {
		env = append(env, envDB+"="+j.database.db)
	}

	var today atomic.Int64
	defer j.showActivity(func() string { return fmt.Sprintf("running day %d", today.Load()) })()
	return grade.Replay(ctx, j.month, landing, func(ctx context.Context, day, _ int) (*grade.Table, error) {
		today.Store(int64(day))
		if err := j.runCommand(ctx, env, day); err != nil {
			return nil, err
		}
		if _, err := os.Stat(result); j.database.db == "" && errors.Is(err, fs.ErrNotExist) {
			return nil, errors.New("the command wrote no table; write it as CSV to the path in $TIDEMARK_RESULT, or name its database with --db")
		}
		return j.readTable(ctx, result)
	}, j.options)
}

// runCommand shows the command's output only if it fails, and then only the end.
func (j *gradeJob) runCommand(ctx context.Context, env []string, day int) error {
	const linesShown = 20
	command := shellCommand(ctx, j.command)
	command.Env = append(env, "TIDEMARK_DAY="+strconv.Itoa(day),
		"TIDEMARK_RUN_START="+j.month.RunStart(day).Format(time.RFC3339), "TIDEMARK_RUN_END="+j.month.RunEnd(day).Format(time.RFC3339))
	// A server that the command leaves running would keep its output open for ever.
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if command.ProcessState != nil && command.ProcessState.Success() {
		return nil
	}
	lines := strings.FieldsFunc(string(output), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[max(0, len(lines)-linesShown):] {
		j.log.Info(line)
	}
	return fmt.Errorf("the command failed: %w", err)
}
