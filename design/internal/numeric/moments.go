package numeric

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Moments are a value's mean, variance and third central moment, and the variance of its squared deviation.
type Moments struct{ Mean, Variance, Third, Fourth float64 }

// CustomerMoments are those of what a customer brings who buys at this rate and is paid the offer if they do,
// leaving out orders whose logarithm is more than largest deviations above its mean.
func CustomerMoments(spend distuv.LogNormal, largest, rate, offer float64) Moments {
	var m [5]float64
	for k := range m {
		shift := float64(k) * spend.Sigma
		m[k] = rate * math.Exp(float64(k)*spend.Mu+shift*shift/2) * UpperTail(shift-largest)
	}
	m = about(m, offer)
	mean := m[1]
	m[0] = 1 // those who do not buy bring nothing
	m = about(m, mean)
	return Moments{mean, m[2], m[3], m[4] - m[2]*m[2]}
}

// about turns the moments of x into those of x - centre.
func about(m [5]float64, centre float64) [5]float64 {
	for done := 1; done < len(m); done++ {
		for k := len(m) - 1; k >= done; k-- {
			m[k] -= centre * m[k-1]
		}
	}
	return m
}
