package manifest

import (
	"fmt"
	"slices"
)

// Predecessor returns the resource of old that r replaces, or nil. All holds r and its fellows.
//
// A resource with no namespace could be in any. It is paired with one of the same kind and name that
// has no exact partner, if that leaves no choice.
func (r *Resource) Predecessor(old, all []*Resource) (*Resource, error) {
	if i := slices.IndexFunc(old, r.is); i >= 0 {
		return old[i], nil
	}
	candidates := r.loosePartners(old, all)
	if len(candidates) == 0 {
		return nil, nil
	}
	if len(candidates) > 1 || len(candidates[0].loosePartners(all, old)) > 1 {
		return nil, r.Refuse(fmt.Errorf("metadata.namespace: cannot tell whether this is %s of %s: give each a namespace", candidates[0], candidates[0].Source))
	}
	return candidates[0], nil
}

func (r *Resource) loosePartners(theirs, ours []*Resource) []*Resource {
	return slices.DeleteFunc(slices.Clone(theirs), func(other *Resource) bool {
		return !r.mayBe(other) || slices.ContainsFunc(ours, other.is)
	})
}

func (r *Resource) is(other *Resource) bool { return r.String() == other.String() }

func (r *Resource) mayBe(other *Resource) bool {
	a, b := r.Object, other.Object
	return a.GetKind() == b.GetKind() && a.GetName() == b.GetName() && (a.GetNamespace() == "" || b.GetNamespace() == "")
}
