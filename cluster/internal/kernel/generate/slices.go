package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// eachVector loads each vector of the parameter "values" for body, and moves the other addresses along.
func eachVector(body func(vector reg.VecVirtual, at Mem), others ...Mem) {
	values := slice("values")
	repeat("vector", length("values", 3), func() {
		vector := YMM()
		VMOVUPS(values, vector)
		body(vector, values)
		advance(vectorBytes, append(others, values)...)
	})
}

// rewrite stores each vector back once change has been applied, and ends the function.
func rewrite(change func(vector reg.VecVirtual), others ...Mem) {
	eachVector(func(vector reg.VecVirtual, at Mem) {
		change(vector)
		VMOVUPS(vector, at)
	}, others...)
	finish()
}

// accumulate stores the sums by lane of each vector once change has been applied, and ends the function.
func accumulate(change func(vector reg.VecVirtual), others ...Mem) {
	sums := zeroed()
	eachVector(func(vector reg.VecVirtual, _ Mem) {
		change(vector)
		VADDPS(vector, sums, sums)
	}, others...)
	VMOVUPS(sums, pointer("sums"))
	finish()
}

func elementwise() {
	function("min", "(values, other []float32)")
	other := slice("other")
	rewrite(func(vector reg.VecVirtual) { VMINPS(other, vector, vector) }, other)

	function("max", "(values, other []float32)")
	other = slice("other")
	rewrite(func(vector reg.VecVirtual) { VMAXPS(other, vector, vector) }, other)

	function("blend", "(values, other []float32, share, otherShare float32)")
	other, share, otherShare := slice("other"), broadcast("share"), broadcast("otherShare")
	rewrite(func(vector reg.VecVirtual) {
		part := YMM()
		VMULPS(other, otherShare, part)
		VMULPS(share, vector, vector)
		VADDPS(part, vector, vector)
	}, other)

	function("sqrt", "(values []float32)")
	rewrite(func(vector reg.VecVirtual) { VSQRTPS(vector, vector) })

	function("divideBySum", "(values, terms []float32, shift float32)")
	terms, shift := slice("terms"), broadcast("shift")
	rewrite(func(vector reg.VecVirtual) {
		divisor := YMM()
		VADDPS(terms, shift, divisor)
		VDIVPS(divisor, vector, vector)
	}, terms)
}

func reductions() {
	function("sum", "(values []float32, sums *[8]float32)")
	accumulate(func(reg.VecVirtual) {})

	function("minSum", "(values, other, weights []float32, sums *[8]float32)")
	other, weights := slice("other"), slice("weights")
	accumulate(func(vector reg.VecVirtual) {
		VMINPS(other, vector, vector)
		VMULPS(weights, vector, vector)
	}, other, weights)

	function("least", "(values []float32) float32")
	least, swapped := YMM(), XMM()
	VMOVUPS(slice("values"), least)
	eachVector(func(vector reg.VecVirtual, _ Mem) { VMINPS(vector, least, least) })
	VEXTRACTF128(U8(1), least, swapped)
	VMINPS(swapped, least.AsX(), least.AsX())
	for _, order := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPERMILPS(order, least.AsX(), swapped)
		VMINPS(swapped, least.AsX(), least.AsX())
	}
	VZEROUPPER()
	Store(least.AsX(), ReturnIndex(0))
	RET()
}

func masks() {
	function("atMost", "(values *[64]float32, limit float32) uint64")
	values, limit := pointer("values"), broadcast("limit")
	Store(tileMask(func(offset int, holds reg.VecVirtual) {
		VMOVUPS(values.Offset(offset), holds)
		VCMPPS(atMost, limit, holds, holds)
	}), ReturnIndex(0))
	finish()

	function("differ", "(a, b *[64]int32) uint64")
	a, b := pointer("a"), pointer("b")
	same := tileMask(func(offset int, holds reg.VecVirtual) {
		VMOVDQU(a.Offset(offset), holds)
		VPCMPEQD(b.Offset(offset), holds, holds)
	})
	NOTQ(same)
	Store(same, ReturnIndex(0))
	finish()
}

// tileMask gathers one bit for each row of a tile from a comparison of each of its vectors.
func tileMask(compare func(offset int, holds reg.VecVirtual)) reg.Register {
	mask := GP64()
	XORQ(mask, mask)
	for v := range tileVectors {
		holds, bits := YMM(), GP64()
		compare(v*vectorBytes, holds)
		VMOVMSKPS(holds, bits.As32())
		SHLQ(U8(8*v), bits)
		ORQ(bits, mask)
	}
	return mask
}
