package gen_test

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/gen"
	"github.com/tidemark/tidemark/manifest"
)

func Example() {
	m, err := manifest.Parse("tidemark.yaml", []byte(`
version: 1
targets: [postgres]
sources:
  stock: {files: "*.csv", key: [sku], columns: [{name: sku, type: string}]}`))
	if err != nil {
		log.Fatal(err)
	}
	files, err := gen.Files(m, gen.Options{ImportPath: "example.com/shop/generated"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(slices.Sorted(maps.Keys(files)), "\n"))
	// Output:
	// internal/sharedtables/sql.go
	// sources.go
	// stock/postgres_ddl.sql
	// stock/postgres_first_load.sql
	// stock/postgres_merge.sql
	// stock/row.go
	// stock/source.go
	// stock/sql.go
}
