package plan

import (
	"cmp"
	"maps"
	"slices"
)

// Seat is one thing to place, in one of several places.
type Seat struct {
	Options []string
	// Held is true if it sits in its first option, and should move only if that helps.
	Held bool
}

// Even picks an option for each seat so that the places' loads end up as even as they can be.
// It returns the index of each pick, and adds the seats to load.
func Even(load map[string]int, seats []Seat) []int {
	picks := make([]int, len(seats))
	for i, seat := range seats {
		for option, place := range seat.Options {
			if !seat.Held && load[place] < load[seat.Options[picks[i]]] {
				picks[i] = option
			}
		}
		load[seat.Options[picks[i]]]++
	}
	for {
		chain := findRelief(load, seats, picks)
		if chain == nil {
			return picks
		}
		for _, move := range chain {
			options := seats[move.seat].Options
			load[options[picks[move.seat]]]--
			load[options[move.option]]++
			picks[move.seat] = move.option
		}
	}
}

type seatMove struct{ seat, option int }

// findRelief returns moves that take one off a fuller place and put it on one with at least two
// fewer. A single move may not do: a seat may have to push another along.
func findRelief(load map[string]int, seats []Seat, picks []int) []seatMove {
	seated := map[string][]int{}
	for i, seat := range seats {
		seated[seat.Options[picks[i]]] = append(seated[seat.Options[picks[i]]], i)
	}
	fullestFirst := slices.SortedFunc(maps.Keys(seated), func(a, b string) int {
		return cmp.Or(cmp.Compare(load[b], load[a]), cmp.Compare(a, b))
	})
	// What a fuller place reached in vain is of no use to an emptier one.
	chains := map[string][]seatMove{}
	for _, start := range fullestFirst {
		if _, reached := chains[start]; reached {
			continue
		}
		reached := explore(start, seats, seated, chains)
		emptiest := slices.MinFunc(reached, func(a, b string) int { return cmp.Compare(load[a], load[b]) })
		if load[emptiest] <= load[start]-2 {
			return chains[emptiest]
		}
	}
	return nil
}

// explore lists the places to which a seat can be shifted from start, nearest first,
// and enters the moves that lead to each in chains.
func explore(start string, seats []Seat, seated map[string][]int, chains map[string][]seatMove) []string {
	chains[start] = nil
	reached := []string{start}
	for next := 0; next < len(reached); next++ {
		from := reached[next]
		for _, seat := range seated[from] {
			for option, place := range seats[seat].Options {
				if _, known := chains[place]; !known {
					chains[place] = append(slices.Clone(chains[from]), seatMove{seat, option})
					reached = append(reached, place)
				}
			}
		}
	}
	return reached
}

// PickEvenly picks one member of each list, so that the places' loads end up even.
// It keeps to the first of each list wherever that does no harm.
func PickEvenly(load map[string]int, lists [][]*Member, placeOf func(*Member) string) []*Member {
	seats := make([]Seat, len(lists))
	for i, list := range lists {
		seats[i].Held = true
		for _, m := range list {
			seats[i].Options = append(seats[i].Options, placeOf(m))
		}
	}
	picked := make([]*Member, len(lists))
	for i, pick := range Even(load, seats) {
		picked[i] = lists[i][pick]
	}
	return picked
}
