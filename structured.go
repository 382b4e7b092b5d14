package plumb

// A grammarCache keeps the patterns and schemas that calls have compiled.
type grammarCache struct{}
