package estimate

import "math"

// covariates are pre-period conversion and spend.
type covariates [2]float64

// vector has a component for the intercept and one for each covariate.
type vector [3]float64

func (v vector) dot(w vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

func (v vector) plus(scale float64, w vector) vector {
	return vector{v[0] + scale*w[0], v[1] + scale*w[1], v[2] + scale*w[2]}
}

// regression is least squares within one arm of one segment. Fitting each arm apart and predicting
// at the covariates' common mean is Lin's estimator; with no covariates it is the arm's mean.
//
// It works in an orthonormal basis, where the coefficients are plain sums and a covariate
// that adds nothing is dropped by scaling it to zero.
type regression struct {
	n, meanY float64
	meanX    covariates
	// Sums of products about the means: of x with y, and of x0², x0·x1 and x1².
	xy covariates
	xx [3]float64

	scale        vector
	overlap      float64 // the slope of the second covariate on the first
	coefficients vector
	target       vector // the point of prediction
}

// observe is the first pass, which finds the means.
func (r *regression) observe(x covariates, y float64) {
	r.n++
	r.meanY += y
	r.meanX[0] += x[0]
	r.meanX[1] += x[1]
}

func (r *regression) finishMeans() {
	n := max(r.n, 1)
	r.meanY, r.meanX = r.meanY/n, covariates{r.meanX[0] / n, r.meanX[1] / n}
}

// spread is the second pass, which sums the products.
func (r *regression) spread(x covariates, y float64) {
	d0, d1, dy := x[0]-r.meanX[0], x[1]-r.meanX[1], y-r.meanY
	r.xy[0] += d0 * dy
	r.xy[1] += d1 * dy
	r.xx[0] += d0 * d0
	r.xx[1] += d0 * d1
	r.xx[2] += d1 * d1
}

// ownSpread returns the sum of squares that is left of the second covariate once the first, if used, is accounted for.
func (r *regression) ownSpread(useFirst bool) float64 {
	left := r.xx[2]
	if useFirst {
		left -= r.xx[1] * r.xx[1] / r.xx[0]
	}
	const roundingError = 1e-10
	if left < roundingError*(r.xx[2]+r.n*r.meanX[1]*r.meanX[1]) {
		return 0
	}
	return left
}

// solve fits the chosen covariates, which must vary, and aims the prediction at centre.
func (r *regression) solve(use [2]bool, centre covariates) {
	r.scale[0] = 1 / math.Sqrt(max(r.n, 1))
	if use[0] {
		r.scale[1], r.overlap = 1/math.Sqrt(r.xx[0]), r.xx[1]/r.xx[0]
	}
	if use[1] {
		r.scale[2] = 1 / math.Sqrt(r.ownSpread(use[0]))
	}
	r.coefficients = vector{r.meanY / r.scale[0], r.xy[0] * r.scale[1], (r.xy[1] - r.overlap*r.xy[0]) * r.scale[2]}
	r.target = r.basis(centre)
}

func (r *regression) basis(x covariates) vector {
	d0, d1 := x[0]-r.meanX[0], x[1]-r.meanX[1]
	return vector{r.scale[0], d0 * r.scale[1], (d1 - r.overlap*d0) * r.scale[2]}
}

func (r *regression) prediction() float64 {
	return r.meanY + r.target[1]*r.coefficients[1] + r.target[2]*r.coefficients[2]
}

// cluster gathers the members of one household within one regression.
type cluster struct {
	members  int
	score    vector    // Σ z·residual
	leverage [3]vector // Σ z·zᵀ
}

func (c *cluster) add(r *regression, x covariates, y float64) {
	z := r.basis(x)
	c.members++
	c.score = c.score.plus(y-z.dot(r.coefficients), z)
	for i := range z {
		c.leverage[i] = c.leverage[i].plus(z[i], z)
	}
}

// influence returns the cluster's part of the error of the prediction; the squares of these sum to its variance.
// That is targetᵀ (I - leverage)^(-1/2) score: the CR2 correction of Bell and McCaffrey (2002), which for
// a household of one is HC2. Leverages are far below 1, so the binomial series needs only a few terms.
func (c *cluster) influence(r *regression) float64 {
	if h := c.leverage[0][0] + c.leverage[1][1] + c.leverage[2][2]; c.members == 1 && h < 0.5 {
		return r.target.dot(c.score) / math.Sqrt(1-h)
	}
	const maxTerms, precision = 500, 1e-24
	term, sum := c.score, c.score
	for k := 0.0; k < maxTerms && term.dot(term) > precision*sum.dot(sum); k++ {
		next := vector{c.leverage[0].dot(term), c.leverage[1].dot(term), c.leverage[2].dot(term)}
		term = vector{}.plus((2*k+1)/(2*k+2), next)
		sum = sum.plus(1, term)
	}
	return r.target.dot(sum)
}
