package checkpoint

import "github.com/plumb/plumb/internal/model/vocabulary"

// The types that describe a checkpoint's languages.
type (
	Translation = vocabulary.Translation
	Direction   = vocabulary.Direction
)
