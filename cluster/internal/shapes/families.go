package shapes

import "math"

// Families are the kinds of table.
var Families = []Family{
	{"round blobs", func(d *Drawing) {
		n := d.count(40, 300)
		for _, c := range d.centres(d.count(2, 7), d.count(2, 3), d.between(3.5, 8)) {
			d.blob(n, 1, c...)
		}
	}},
	{"many blobs", func(d *Drawing) {
		n := d.count(40, 150)
		for _, c := range d.centres(d.count(15, 35), 2, d.between(3.3, 7)) {
			d.blob(n, 1, c...)
		}
	}},
	{"many tilted blobs", func(d *Drawing) {
		for _, c := range d.centres(15, 2, d.between(3, 8)) {
			d.cloud(d.count(200, 330), 1, 1.4, c)
		}
	}},
	{"unequal spread", func(d *Drawing) {
		for _, c := range d.centres(d.count(2, 5), d.count(2, 3), d.between(4, 7)) {
			d.blob(d.count(100, 500), d.between(0.3, 2), c...)
		}
	}},
	{"tilted blobs", func(d *Drawing) {
		for _, c := range d.centres(d.count(2, 6), d.count(2, 4), d.between(4, 8)) {
			d.cloud(d.count(50, 600), 1, 3, c)
		}
	}},
	{"unbalanced", func(d *Drawing) {
		for i := range 3 {
			d.blob(1500, 0.35, 15+3*float64(i), 35+d.between(-3, 3))
		}
		for _, c := range d.centres(d.count(2, 5), 2, 6) {
			d.blob(d.count(60, 120), 0.9, 43+c[0], 28+c[1])
		}
	}},
	{"large and small", func(d *Drawing) {
		for i, c := range d.centres(d.count(2, 5), 2, d.between(5, 9)) {
			d.blob(800/(1+i*d.count(4, 10)), 1.5/math.Sqrt(float64(1+i)), c...)
		}
	}},
	{"dense core", func(d *Drawing) {
		d.blob(d.count(100, 400), d.between(0.1, 0.3), d.between(0, 4), 0)
		d.blob(d.count(100, 400), 1.5, 0, 0)
	}},
	{"cross", func(d *Drawing) {
		noise, gap, n := d.between(0.02, 0.08), d.between(0, 0.25), d.count(100, 400)
		for arm := range 4 {
			d.group(n, noise, func(t float64) point { return polar(0, 0, gap+t, float64(arm)/4) })
		}
		if d.IntN(2) == 0 {
			d.blob(n, 0.08, 0, 0)
		}
	}},
	{"stripes", func(d *Drawing) {
		n, noise, slope := d.count(100, 900), d.between(0.08, 0.18), d.between(0, 1)*float64(d.IntN(2))
		for i := range d.count(2, 5) {
			d.group(n, noise, func(t float64) point { return point{15 * t, float64(i) + 15*slope*t} })
		}
	}},
	{"moons", func(d *Drawing) {
		noise, n := d.between(0.04, 0.13), d.count(100, 500)
		d.arc(n, noise, 0, 0, 1, 0, 0.5)
		d.arc(n*d.count(1, 3), noise*d.between(0.6, 1), 1, 0.5, 1, 0.5, 1)
	}},
	{"rings", func(d *Drawing) {
		noise, n := d.between(0.03, 0.15), d.count(250, 900)
		for i := range d.count(2, 4) {
			d.arc(n, noise, 0, 0, float64(1+i), 0, 1)
		}
	}},
	{"rings in noise", func(d *Drawing) {
		d.arc(500, 0.12, 0, 0, 1, 0, 1)
		d.arc(500, 0.2, 0, 0, d.between(3, 5), 0, 1)
		d.background(d.count(30, 120), -7, 7)
	}},
	{"rings and strays", func(d *Drawing) {
		d.disc(d.count(300, 500), 0, 0, 0.5)
		d.arc(d.count(300, 500), 0.08, 0, 0, 1.6, 0, 1)
		n := d.count(3, 10)
		for corner := range d.count(3, 4) {
			d.blob(n, 0.06, polar(0, 0, 4.2, 0.125+float64(corner)/4)...)
		}
	}},
	{"spirals", func(d *Drawing) {
		arms, n, noise := d.count(2, 3), d.count(150, 500), d.between(0.01, 0.04)
		for arm := range arms {
			i, even := 0.0, n < 250
			d.group(n, noise, func(t float64) point {
				if i++; even {
					t = i / float64(n)
				}
				return polar(0, 0, 0.5+2.5*t, 1.3*t+float64(arm)/float64(arms))
			})
		}
	}},
	{"chain links", func(d *Drawing) {
		n, noise := d.count(200, 600), d.between(0.04, 0.14)
		d.group(n, noise, func(t float64) point { return append(polar(0, 0, 1, t), 0) })
		d.group(n, noise, func(t float64) point { p := polar(1, 0, 1, t); return point{p[0], 0, p[1]} })
	}},
	{"core and shell", func(d *Drawing) {
		dimensions := d.count(3, 5)
		d.blob(d.count(200, 500), d.between(0.05, 0.12), make(point, dimensions)...)
		d.group(d.count(300, 500), 0.03, func(float64) point { return d.direction(dimensions, 1) })
	}},
	{"waves", func(d *Drawing) {
		n, noise, height := d.count(150, 1200), d.between(0.03, 0.1), d.between(0.4, 1.2)
		for i := range d.count(2, 4) {
			d.group(n, noise, func(t float64) point { return point{6 * t, 1.2*float64(i) + height*math.Sin(7*t)} })
		}
	}},
	{"smile", func(d *Drawing) {
		n := d.count(100, 250)
		d.arc(2*n, 0.02, 0, 0, 1, 0, 1)
		d.blob(n, 0.05, -0.35, 0.3)
		d.blob(n, 0.05, 0.35, 0.3)
		d.arc(n, 0.03, 0, 0, 0.55, 0.6, 0.9)
	}},
	{"bars and a blob", func(d *Drawing) {
		d.box(d.count(150, 300), 0, 0, 4, 0.9)
		d.box(d.count(80, 150), 0.6, d.between(1.4, 1.8), 0.6, 3.8)
		d.blob(d.count(80, 150), 0.33, 3, 2.6)
	}},
	{"facing plates", func(d *Drawing) {
		n, gap := d.count(300, 600), d.between(0.15, 0.35)
		for _, side := range []float64{-1, 1} {
			d.group(n, 0, func(t float64) point { return point{side * (gap/2 + 1.3*t), side * (3*math.Sqrt(d.Float64()) - 1.5)} })
		}
	}},
	{"touching diamonds", func(d *Drawing) {
		n := d.count(200, 500)
		for i := range d.count(2, 3) {
			d.group(n, 0, func(t float64) point { u := d.Float64(); return point{2.05*float64(i) + t + u, t - u} })
		}
	}},
	{"bridged discs", func(d *Drawing) {
		for i, c := range d.centres(d.count(4, 7), 2, 2.05) {
			radius := []float64{1, 0.45, 0.8}[i%3]
			d.disc(int(250*radius*radius), c[0], c[1], radius)
			for step := range 6 { // a thin trail out of each disc
				d.Points, d.Groups = append(d.Points, polar(c[0], c[1], radius+0.07*float64(step), 0)), append(d.Groups, int32(i))
			}
		}
	}},
	{"cup and ball", func(d *Drawing) {
		d.disc(d.count(120, 300), 0, 0.25, 0.75)
		d.arc(d.count(100, 250), d.between(0.1, 0.17), 0, 0.3, 1.2, 0.55, 0.95)
	}},
	{"parabolas", func(d *Drawing) {
		n, noise := d.count(200, 500), d.between(0.15, 0.4)
		for _, side := range []float64{-1, 1} {
			d.group(n, noise, func(t float64) point { u := 4*t - 2; return point{u + side, side * (0.7*u*u - 1.2)} })
		}
	}},
	{"blobs in noise", func(d *Drawing) {
		for _, c := range d.centres(d.count(2, 6), 2, d.between(5, 9)) {
			d.cloud(d.count(100, 300), 1, 1.5, c)
		}
		d.background(len(d.Points)/d.count(8, 25), -30, 45)
	}},
	{"flower measurements", func(d *Drawing) {
		size, n := point{0.5, 0.2, 0.45, 0.17}, d.count(50, 100)
		for i, c := range []point{{5, 3.4, 1.5, 0.3}, {5.9, 2.8, 4.2, 1.3}, {6.5, 3, d.between(5.3, 5.9), 2}} {
			axes := []point{size, {0, 0.22, 0, 0.05}, {0.25, 0, 0, 0}, {0, 0, 0.2, 0}, {0, 0, 0, 0.07 + 0.04*float64(i)}}
			if i == 0 {
				axes = []point{{0.3, 0.3, 0.05, 0.03}, {0, 0.2, 0, 0}, {0.17, 0, 0, 0}, {0, 0, 0.16, 0}, {0, 0, 0, 0.1}}
			}
			d.group(n, 0, func(float64) point { return d.along(c, axes) })
		}
		d.each(func(_ int, x float64) float64 { return math.Round(10*x) / 10 })
	}},
	{"wide and short", func(d *Drawing) {
		for _, c := range d.centres(d.count(2, 6), d.count(8, 30), d.between(4, 7)) {
			d.cloud(d.count(40, 120), 0.9, 1.6, c)
		}
	}},
	{"wide and skewed", func(d *Drawing) {
		for _, c := range d.centres(d.count(2, 5), d.count(6, 30), d.between(4, 7)) {
			d.cloud(d.count(60, 350), d.between(0.7, 1.2), 2, c)
		}
		d.each(func(column int, x float64) float64 {
			return math.Exp(x*0.15*float64(1+column%3)) * math.Pow10(column%4-1)
		})
	}},
	{"wide and heavy-tailed", func(d *Drawing) {
		for i, c := range d.centres(d.count(3, 8), d.count(5, 12), d.between(4, 6)) {
			d.group(300/(1+i*i/3), 0, func(float64) point {
				p := d.direction(len(c), math.Sqrt(float64(len(c)))*math.Exp(0.4*d.NormFloat64())*0.8)
				for j := range p {
					p[j] += c[j]
					if j%4 == 3 {
						p[j] = math.Max(math.Round(p[j]/2), 1) // coarse, and often at its floor
					}
				}
				return p
			})
		}
	}},
}
