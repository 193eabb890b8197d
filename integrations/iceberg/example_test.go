package iceberg_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/parqvec/parqvec/integrations/iceberg"
	"github.com/parqvec/parqvec/scanexec"
)

func ExampleCatalog_Load() {
	ctx := context.Background()
	catalog, err := iceberg.Connect(ctx, "https://catalog.example.com", iceberg.Options{Token: os.Getenv("TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	orders, err := catalog.Load(ctx, scanexec.NewSession(), scanexec.LoadOptions{}, "sales.orders")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(orders.Count(ctx))
}
