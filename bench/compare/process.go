package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// command is a process to measure.
type command struct {
	args, env []string
	// watchMemory costs a little time, so only the rows about memory ask for it.
	watchMemory bool
	// exitCode is one that is no failure, besides 0.
	exitCode int
}

// usage is what a process took, start-up included.
type usage struct {
	wall, cpu time.Duration
	// machine is the CPU time of the whole machine, and so of a local server too.
	machine time.Duration
	// peak is the most resident memory, in bytes. It and machine are 0 outside Linux.
	peak int64
	// written is the bytes written to the database, if they were counted.
	written int64
	stdout  string
}

func (c command) run(ctx context.Context) (usage, error) {
	var stdout, stderr strings.Builder
	process := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	process.Env = append(os.Environ(), c.env...)
	process.Stdout, process.Stderr = &stdout, &stderr
	// A process that is asked first can stop its own children.
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	process.WaitDelay = 10 * time.Second

	busy, start := machineCPU(), time.Now()
	if err := process.Start(); err != nil {
		return usage{}, err
	}
	ended, peak := make(chan struct{}), make(chan int64, 1)
	if c.watchMemory {
		go func() { peak <- watchPeak(process.Process.Pid, ended) }()
	} else {
		peak <- 0
	}
	err := process.Wait()
	wall := time.Since(start)
	close(ended)
	if ctx.Err() != nil {
		return usage{}, ctx.Err()
	} else if err != nil && (c.exitCode == 0 || process.ProcessState.ExitCode() != c.exitCode) {
		return usage{}, fmt.Errorf("%s: %w\n%s%s", filepath.Base(c.args[0]), err, &stdout, &stderr)
	}
	cpu := process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	return usage{wall: wall, cpu: cpu, machine: machineCPU() - busy, peak: <-peak, stdout: stdout.String()}, nil
}

// watchPeak follows the kernel's high-water mark. The figure that wait4 gives
// is of no use here: a child inherits it from its parent.
func watchPeak(pid int, ended <-chan struct{}) (peak int64) {
	for {
		peak = max(peak, procBytes(fmt.Sprintf("/proc/%d/status", pid), "VmHWM"))
		select {
		case <-ended:
			return peak
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func machineCPU() (busy time.Duration) {
	fields := strings.Fields(procValue("/proc/stat", "cpu "))
	for i, field := range fields[:min(len(fields), 7)] {
		const idle, waiting = 3, 4
		if ticks, err := strconv.Atoi(field); err == nil && i != idle && i != waiting {
			busy += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return busy
}

// procValue returns the rest of the first line that starts with name, if there is one.
func procValue(file, name string) string {
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, name); ok {
			return strings.Trim(rest, ": \t\n")
		}
	}
	return ""
}

func procBytes(file, name string) int64 {
	kibibytes, _ := strconv.ParseInt(strings.TrimSuffix(procValue(file, name), " kB"), 10, 64)
	return kibibytes << 10
}

func faster(best, next usage) usage {
	if best.wall == 0 || next.wall < best.wall {
		return next
	}
	return best
}

// bestOf repeats a measurement, unless it is long enough to be steady.
func (b *bench) bestOf(measure func() (usage, error)) (best usage, err error) {
	for range b.repeat {
		next, err := measure()
		if err != nil {
			return best, err
		}
		if best = faster(best, next); best.wall > 10*time.Second {
			break
		}
	}
	return best, nil
}
