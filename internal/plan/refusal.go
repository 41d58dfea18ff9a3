package plan

// RefusedError is a step's failure that trying again will not cure, such as a setting that the
// server rejects. It stalls the cluster at once.
type RefusedError struct {
	Reason  Reason
	Message string
}

func (e *RefusedError) Error() string { return e.Message }
