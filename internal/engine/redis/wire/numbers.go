package wire

// Numbers reads a list of integers.
func (r Reply) Numbers() ([]int64, error) {
	if r.err != nil {
		return nil, r.err
	}
	return r.message.AsIntSlice()
}
