//go:build linux

package year

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"
)

// shop makes the files of a shop that grows by 1% a month, and whose customers order about twice a year.
type shop struct {
	b               *testing.B
	size            int
	random          *rand.Rand
	profiles        []string // eight numbers and three categories, from four overlapping groups
	listed          []int    // the customers' numbers
	joined, ordered int
}

func newShop(b *testing.B, size int) *shop {
	s := &shop{b: b, size: size, random: rand.New(rand.NewPCG(7, uint64(size)))}
	s.join(size * (100 - history) / 100) // so that it has its size after the year
	for range min(2*size, 2_000_003) {
		group := s.random.IntN(4)
		x := func(column int) float64 { return 1.5*math.Sin(float64((group+1)*(column+2))) + s.random.NormFloat64() }
		level := func(levels ...string) string { return levels[(group+s.random.IntN(2))%len(levels)] }
		s.profiles = append(s.profiles, fmt.Sprintf("%.2f,%.0f,%.0f,%.2f,%.0f,%.0f,%.3f,%.3f,%s,%s,%s",
			math.Exp(5+0.6*x(0)), math.Exp(1.5+0.5*x(1)), math.Exp(4+0.5*x(2)), 8+x(3), 50+5*x(4), 30+3*x(5), 0.4+0.05*x(6), 0.4+0.05*x(7),
			level("Basic", "Plus", "Pro"), level("phone", "tablet", "desktop"), level("north", "south", "east", "west")))
	}
	return s
}

// nextMonth lets 1% of the customers leave, and 2% join.
func (s *shop) nextMonth() {
	s.listed = slices.DeleteFunc(s.listed, func(int) bool { return s.random.IntN(100) == 0 })
	s.join(s.size / 50)
}

func (s *shop) join(customers int) {
	for range customers {
		s.listed, s.joined = append(s.listed, s.joined), s.joined+1
	}
}

func (s *shop) anyone() int { return s.listed[s.random.IntN(len(s.listed))] }

func customerID(customer int) string { return fmt.Sprintf("c%09d", customer) }

func address(customer int) string {
	return fmt.Sprintf("reader.%x@example.com", uint32(customer)*2654435761)
}

// customers writes a month's list, in which a tenth of the customers have changed since the month before.
func (s *shop) customers(month int) string {
	const header = "customer_id,email,spend,orders,recency_days,tenure_years,age,visits,discount_share,open_rate,plan,device,region"
	return s.write("customers.csv", header, len(s.listed), func(row int) string {
		customer := s.listed[row]
		changes := (month + customer%10) / 10
		return customerID(customer) + "," + address(customer) + "," + s.profiles[(customer+7919*changes)%len(s.profiles)]
	})
}

// orders writes those of a month, in the order of their times. A customer who got an offer is a third likelier to order.
func (s *shop) orders(from, to time.Time, offered []bool) string {
	count := max(s.size/6, 600)
	return s.write("orders.csv", "order_id,customer_id,timestamp,value", count, func(row int) string {
		customer := s.anyone()
		for !offered[customer] && s.random.IntN(4) == 0 {
			customer = s.anyone()
		}
		s.ordered++
		at := from.Add(to.Sub(from) / time.Duration(count) * time.Duration(row))
		return fmt.Sprintf("o%d,%s,%s,%.2f", s.ordered, customerID(customer), at.Format(time.RFC3339), 10+60*s.random.Float64())
	})
}

// unsubscribes writes the addresses of 0.5% of the customers.
func (s *shop) unsubscribes() string {
	return s.write("unsubscribes.csv", "email", s.size/200, func(int) string {
		customer := s.anyone()
		return address(customer)
	})
}

// signUps writes the triggers of a flow, for 2% of the customers.
func (s *shop) signUps(from time.Time) string {
	return s.write("sign-ups.csv", "customer_id,timestamp,event", s.size/50, func(int) string {
		at := from.Add(time.Duration(s.random.Int64N(int64(14 * day))))
		return customerID(s.anyone()) + "," + at.Format(time.RFC3339) + ",signup"
	})
}

func (s *shop) write(name, header string, rows int, row func(row int) string) string {
	file, err := os.Create(name)
	if err != nil {
		s.b.Fatal(err)
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, header)
	for i := range rows {
		fmt.Fprintln(w, row(i))
	}
	if err := w.Flush(); err != nil {
		s.b.Fatal(err)
	}
	return name
}

// results writes those of a test that another tool ran.
func (s *shop) results() string {
	return s.write("results.csv", "customer_id,arm,converted", len(s.listed), func(row int) string {
		return customerID(s.listed[row]) + []string{",generic,", ",tailored,"}[s.random.IntN(2)] + strconv.FormatBool(s.random.IntN(20) == 0)
	})
}
