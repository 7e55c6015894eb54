package manifest_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/tidemark/tidemark/manifest"
)

func Example() {
	m, err := manifest.Load("../tidemark.yaml")
	if err != nil {
		log.Fatal(err)
	}
	for _, source := range m.Sources {
		fmt.Println(source.Name, source.Key)
	}
	// Output:
	// transactions [transaction_id]
	// customers [customer_id]
	// telemetry [reading_id]
	// orders [order_id]
}

func ExampleErrors() {
	_, err := manifest.Parse("tidemark.yaml", []byte(`version: 1
sources:
  sales:
    files: "*.csv"
    key: [sale]
    columns:
      - {name: sale, type: integer, requierd: true}
`))
	if mistakes, ok := errors.AsType[manifest.Errors](err); ok {
		for _, mistake := range mistakes {
			fmt.Println(mistake.Line, mistake.Column, mistake.Fix)
		}
	}
	// Output:
	// 7 28 did you mean "int"?
	// 7 37 did you mean "required"?
}
