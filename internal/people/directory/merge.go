package directory

import (
	"slices"
)

// Merged is one list made of several files, in which each person has one number.
type Merged struct {
	// Numbers is more than any person's number.
	Numbers int
	byFile  map[string][]int32
}

// Of returns the number of each row of some of the files, one file after another.
func (m Merged) Of(fileIDs ...string) []int32 {
	if len(fileIDs) == 1 {
		return m.byFile[fileIDs[0]]
	}
	var numbers []int32
	for _, id := range fileIDs {
		numbers = append(numbers, m.byFile[id]...)
	}
	return numbers
}

// Merge makes one list of some files. Unlike [Directory.Join], it also takes unrelated files' users of one id for one person,
// since whoever asks by that id can be given only one answer. Two rows of one file are never joined to each other.
func (d *Directory) Merge(fileIDs ...string) Merged {
	m, numberOf := Merged{byFile: map[string][]int32{}}, slices.Repeat([]int32{None}, len(d.nodes))
	for _, id := range fileIDs {
		if _, done := m.byFile[id]; !done {
			m.byFile[id] = m.add(d, d.File(id), numberOf)
		}
	}
	return m
}

// add numbers a file's rows. numberOf holds the number of each person who has one.
func (m *Merged) add(d *Directory, f *Filed, numberOf []int32) []int32 {
	numbers, earlier := make([]int32, len(f.Nodes)), int32(m.Numbers)
	for row, first := range f.Nodes {
		first = d.firstNamesake(first)
		number := int32(m.Numbers)
		for n := range d.Namesakes(first) {
			if known := numberOf[d.PersonOf[n]]; known != None && known < earlier {
				number = min(number, known)
			}
		}
		for n := range d.Namesakes(first) {
			if numberOf[d.PersonOf[n]] == None {
				numberOf[d.PersonOf[n]] = number
			}
		}
		numbers[row], m.Numbers = number, max(m.Numbers, int(number)+1)
	}
	return numbers
}
