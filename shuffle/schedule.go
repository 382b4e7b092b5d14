package shuffle

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Stage is a number of epochs under one perturbation.
type Stage struct {
	Perturbation Perturbation
	Epochs       int
}

// A Schedule is a training run in stages. As text, the paper's pretraining is
// "random:2,original:2".
type Schedule []Stage

const maxEpochs = 1_000_000

// Validate reports whether s has at least one stage, only known perturbations,
// at least one epoch a stage, and at most a million in all.
func (s Schedule) Validate() error {
	if len(s) == 0 {
		return errors.New("shuffle: the schedule has no stage")
	}
	left := maxEpochs
	for i, stage := range s {
		if !stage.Perturbation.valid() {
			return fmt.Errorf("shuffle: stage %d has unknown %v", i+1, stage.Perturbation)
		}
		if stage.Epochs < 1 || stage.Epochs > left {
			return fmt.Errorf("shuffle: stage %d has %d epochs: want at least 1, and at most %d in the whole schedule",
				i+1, stage.Epochs, maxEpochs)
		}
		left -= stage.Epochs
	}
	return nil
}

// Epochs returns the length of the whole schedule.
func (s Schedule) Epochs() int {
	total := 0
	for _, stage := range s {
		total += stage.Epochs
	}
	return total
}

// At returns the perturbation of an epoch, counted from 0.
// Past the end of the schedule it returns Original.
func (s Schedule) At(epoch int) Perturbation {
	for _, stage := range s {
		if epoch < stage.Epochs {
			return stage.Perturbation
		}
		epoch -= stage.Epochs
	}
	return Original
}

// String returns s in the form that UnmarshalText reads.
func (s Schedule) String() string {
	stages := make([]string, len(s))
	for i, stage := range s {
		stages[i] = fmt.Sprintf("%v:%d", stage.Perturbation, stage.Epochs)
	}
	return strings.Join(stages, ",")
}

// MarshalText returns s as String does. The empty schedule is the empty text.
func (s Schedule) MarshalText() ([]byte, error) {
	if len(s) == 0 {
		return nil, nil
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return []byte(s.String()), nil
}

// UnmarshalText reads stages of the form name:epochs, separated by commas.
func (s *Schedule) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*s = nil
		return nil
	}
	var parsed Schedule
	for field := range strings.SplitSeq(string(text), ",") {
		name, count, _ := strings.Cut(strings.TrimSpace(field), ":")
		epochs, err := strconv.Atoi(count)
		if err != nil {
			return fmt.Errorf("shuffle: bad stage %q: want name:epochs, such as random:2", field)
		}
		stage := Stage{Epochs: epochs}
		if err := stage.Perturbation.UnmarshalText([]byte(name)); err != nil {
			return err
		}
		parsed = append(parsed, stage)
	}
	if err := parsed.Validate(); err != nil {
		return err
	}
	*s = parsed
	return nil
}
