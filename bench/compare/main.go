// Command compare measures Tidemark beside its alternatives, checks that they
// all produce the same table, and prints the figures as Markdown. "make bench"
// runs it; -h lists the flags. A missed target is reported, not an error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

type options struct {
	scale       float64
	rows        string
	databases   string
	work        string
	repeat      int
	postgresURL string
	tidemark    string
	venv        string
	peerLimit   time.Duration
	hugeRows    int
	snapshots   int
}

const defaultRows = "parse,load,dlt,sling,changes,growth,memory,idle,many,small,month,scd2,storage,sim,gen"

func parseOptions(args []string) (o options, err error) {
	cache, _ := os.UserCacheDir() // without one, the default is a relative path
	flags := flag.NewFlagSet("compare", flag.ExitOnError)
	flags.Float64Var(&o.scale, "scale", 1, "multiplies every size but those of parse and gen")
	flags.StringVar(&o.rows, "rows", defaultRows, "what to measure; huge and snapshots run only if they are named")
	flags.StringVar(&o.databases, "databases", "duckdb,postgres", "where to load")
	flags.StringVar(&o.work, "work", os.TempDir(), "the `folder` for inputs and databases; a full run needs about 15 GB")
	flags.IntVar(&o.repeat, "repeat", 3, "take the best of `N` short runs")
	flags.StringVar(&o.postgresURL, "postgres", "", "`URL` of a server in which to create databases (default: start a private one)")
	flags.StringVar(&o.tidemark, "tidemark", "", "the `program` to measure (default: build this checkout)")
	flags.StringVar(&o.venv, "venv", filepath.Join(cache, "tidemark-bench"), "the `folder` in which dlt and Sling are installed")
	flags.DurationVar(&o.peerLimit, "peer-limit", 2*time.Minute, "stop a run of dlt or Sling after this long")
	flags.IntVar(&o.hugeRows, "huge-rows", 100_000_000, "the size of huge's table")
	flags.IntVar(&o.snapshots, "snapshots", 1_000, "how many days the row snapshots loads")
	_ = flags.Parse(args) // exits by itself
	if flags.NArg() > 0 || o.scale <= 0 || o.repeat < 1 || o.hugeRows < 1 || o.snapshots < 1 {
		return o, errors.New("give flags only, with -scale, -repeat, -huge-rows and -snapshots above 0")
	}
	return o, errors.Join(allOf("-rows", o.rows, defaultRows+",huge,snapshots"), allOf("-databases", o.databases, "duckdb,postgres"))
}

func allOf(flag, list, choices string) error {
	for name := range strings.SplitSeq(list, ",") {
		if !lists(choices, name) {
			return fmt.Errorf("%s: %q is not one of %s", flag, name, choices)
		}
	}
	return nil
}

func lists(list, name string) bool { return slices.Contains(strings.Split(list, ","), name) }

// bench is one run of the command.
type bench struct {
	options
	report
	// root is the checkout, and dir the scratch folder of the experiment at work.
	root, dir string
	// These inputs are written once, for all databases.
	feedFiles  []string
	deliveries *deliveries
}

// An experiment fills one or more rows of the table. It runs once per
// database, or once with nil if it needs none.
type experiment struct {
	rows       string
	onDatabase bool
	run        func(*bench, context.Context, engine) error
}

var experiments = []experiment{
	{"parse", false, (*bench).parse},
	{"load,dlt,sling", true, (*bench).race},
	{"dlt,sling", true, (*bench).keyedRace},
	{"changes", true, (*bench).changes},
	{"growth,memory", true, (*bench).growth},
	{"memory", true, (*bench).snapshotMemory},
	{"idle", true, (*bench).idle},
	{"many", true, (*bench).many},
	{"small", true, (*bench).small},
	{"month", true, (*bench).month},
	{"scd2", true, (*bench).scd2},
	{"storage", true, (*bench).storage},
	{"sim", false, (*bench).sim},
	{"gen", false, (*bench).gen},
	{"huge", true, (*bench).huge},
	{"snapshots", true, (*bench).snapshotStorage},
}

func main() {
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var err error
	if len(os.Args) == 4 && os.Args[1] == nativeCommand {
		err = loadNatively(ctx, os.Args[2], os.Args[3])
	} else {
		err = run(ctx, os.Args[1:], os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	b := &bench{report: report{out: out}}
	if b.options, err = parseOptions(args); err != nil {
		return err
	}
	if b.work, err = newWorkFolder(b.work); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)
	b.describeMachine()
	if err := b.build(ctx); err != nil {
		return err
	}
	engines, stop, err := b.startEngines(ctx)
	if err != nil {
		return err
	}
	defer stop()
	b.printHeader()
	for _, e := range experiments {
		if !slices.ContainsFunc(strings.Split(e.rows, ","), b.wants) {
			continue
		}
		on := []engine{nil}
		if e.onDatabase {
			on = engines
		}
		for _, engine := range on {
			err = errors.Join(err, b.conduct(ctx, e, engine))
		}
	}
	b.printNotes()
	return err
}

// conduct gives a failure a row of its own, so that it costs no other figure.
func (b *bench) conduct(ctx context.Context, e experiment, on engine) error {
	title := e.rows
	if on != nil {
		title += ", " + on.name()
	}
	if missing, ok := on.(absentPostgres); ok {
		b.add(row{work: title, verdict: "not run: " + missing.why})
		return nil
	}
	log.Print(title)
	b.dir = filepath.Join(b.work, "scratch")
	defer os.RemoveAll(b.dir)
	err := errors.Join(ctx.Err(), os.Mkdir(b.dir, 0o755))
	if err == nil {
		err = e.run(b, ctx, on)
	}
	if err != nil {
		b.add(row{work: title, verdict: "FAILED"})
		return fmt.Errorf("%s: %w", title, err)
	}
	return nil
}

func (b *bench) wants(row string) bool { return lists(b.rows, row) }

func (b *bench) scaled(size int) int { return max(int(float64(size)*b.scale), 2) }

func (b *bench) build(ctx context.Context) error {
	module, err := command{args: []string{"go", "list", "-m", "-f", "{{.Dir}}"}}.run(ctx)
	if err != nil {
		return err
	}
	b.root = strings.TrimSpace(module.stdout)
	if b.tidemark != "" {
		return nil
	}
	b.tidemark = filepath.Join(b.work, "tidemark.exe") // Windows needs the suffix, and others do not mind
	_, err = command{args: []string{"go", "build", "-C", b.root, "-o", b.tidemark, "./cmd/tidemark"}}.run(ctx)
	return err
}

func newWorkFolder(parent string) (dir string, err error) {
	if parent, err = filepath.Abs(parent); err != nil {
		return "", err
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(parent, "tidemark-bench-"); err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o711) // a private server may run as another user
}
