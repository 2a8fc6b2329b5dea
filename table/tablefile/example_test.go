package tablefile_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"seglift/table/tablefile"
)

func ExampleFile_Read() {
	const export = `Customers in March

Email Address;Spend;Plan;Joined
Ann@example.com;1.234,50 €;Pro;31.01.2026
bob@example.com;n/a;PRO;01.02.2026
`
	file, err := tablefile.OpenReader(strings.NewReader(export), "export.csv", tablefile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	customers, err := file.Read(context.Background(), tablefile.Want{})
	if err != nil {
		log.Print(err)
		return
	}
	_ = customers.WriteCSV(os.Stdout)
	// Output:
	// customer_id,Spend,Plan,Joined
	// ann@example.com,1234.5,Pro,2026-01-31
	// bob@example.com,,Pro,2026-02-01
}

func ExampleScan() {
	file, _ := tablefile.OpenReader(strings.NewReader("Order,Total\n1,$5.00\n2,$7.50\n3,soon\n"), "orders.csv", tablefile.Options{})
	defer file.Close()
	total := file.Find("total", "amount")
	_, err := tablefile.Scan(context.Background(), file, []*tablefile.Field{total}, func(b *tablefile.Block) (sum float64, err error) {
		for row := range b.Len() {
			value, err := b.Number(total, row)
			if err != nil {
				return 0, err
			}
			sum += value
		}
		return sum, nil
	})
	fmt.Println(err)
	// Output: orders.csv, line 4, column "Total": "soon" is not a number; correct it or leave the cell blank
}
