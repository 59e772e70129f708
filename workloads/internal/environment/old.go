package environment

// Lifetime is the new name of Life.
type Lifetime = Life

// NewLifetime is the new name of NewLife.
var NewLifetime = NewLife
