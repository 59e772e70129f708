// Package risk says which anomalies a run's settings leave open: those that some fault can bring
// about, whether or not the run made that fault or was hit by it. The checker and `ordeal audit` both ask it.
//
// It reads the settings of a history's header. A property that is left out has Kafka's default, or
// the library's under `defaults: library`. Where there is no default, as for the moment at which a
// service commits, it claims no risk.
package risk
