package sim_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func Example() {
	dir, err := os.MkdirTemp("", "month")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	orders := &schema.Source{Name: "orders", Files: "orders/*.csv", Key: []string{"id"}, Columns: []schema.Column{
		{Name: "id", Type: schema.Int, Required: true},
		{Name: "city", Type: schema.String},
		{Name: "amount", Type: schema.Decimal, Precision: 9, Scale: 2},
	}}
	month, err := sim.Write(context.Background(), &schema.Manifest{Sources: []*schema.Source{orders}}, dir,
		sim.Options{Seed: 1, Days: 2, MinRows: 2, Faults: []string{"correction"}})
	if err != nil {
		log.Fatal(err)
	}
	for _, fault := range month.Faults {
		fmt.Println("day", fault.Day, fault.Kind, fault.File, fault.Keys)
	}
	for row, err := range month.Truth("orders", 2) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row)
	}
	// Output:
	// day 2 correction orders/2025-07-01.csv [[2]]
	// [1 Boise 2343.50]
	// [2 San Antonio 2438.72]
	// [4 Colorado Springs 286.89]
}
