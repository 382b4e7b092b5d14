package nn

// SetRates changes the learning rates for the steps that follow.
func (a *Adam) SetRates(rate, tableRate float64) { a.opts.Rate, a.opts.TableRate = rate, tableRate }
