// Command tidemark loads CSV files incrementally, as a manifest describes them.
// Run "tidemark help" for its commands.
package main

import (
	"os"

	"github.com/tidemark/tidemark/cmd/tidemark/internal/cli"
)

// version is set by a release build: -ldflags "-X main.version=v1.2.3".
var version string

func main() {
	os.Exit(cli.Main(version))
}
